// SPDX-License-Identifier: GPL-2.0
/* The ib_device: its attributes, and the verbs objects that hold no state. */
#include "ibsim.h"

#define MAX_MESSAGE	SZ_1G
/* As OpenSM sets it. SRP makes its CM timeouts from this. */
#define SUBNET_TIMEOUT	18

static int query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			struct ib_udata *udata)
{
	attr->sys_image_guid = ibdev->node_guid;
	attr->device_cap_flags = IB_DEVICE_MEM_MGT_EXTENSIONS;
	attr->kernel_cap_flags = IBK_LOCAL_DMA_LKEY;
	attr->max_qp = 1 << 20;
	attr->max_cq = 1 << 20;
	attr->max_pd = 1 << 20;
	attr->max_ah = 1 << 20;
	attr->max_mr = 1 << 20;
	attr->max_srq = 1 << 20;
	attr->max_srq_wr = IBSIM_MAX_WR;
	attr->max_qp_wr = IBSIM_MAX_WR;
	attr->max_cqe = IBSIM_MAX_CQE;
	attr->max_send_sge = IBSIM_MAX_SGE;
	attr->max_recv_sge = IBSIM_MAX_SGE;
	attr->max_sge_rd = IBSIM_MAX_SGE;
	attr->max_srq_sge = IBSIM_MAX_SGE;
	attr->page_size_cap = PAGE_SIZE;
	attr->max_fast_reg_page_list_len = IBSIM_MAX_MR_PAGES;
	attr->max_mr_size = IBSIM_MAX_MR_PAGES * PAGE_SIZE;
	attr->max_qp_rd_atom = 16;
	attr->max_qp_init_rd_atom = 16;
	attr->max_mcast_grp = 1024;
	attr->max_pkeys = IBSIM_PKEYS;
	return 0;
}

static int query_port(struct ib_device *ibdev, u32 num, struct ib_port_attr *attr)
{
	struct ibsim_port *port = ibsim_port(ibdev, num);
	bool up = READ_ONCE(port->up);

	attr->subnet_prefix = be64_to_cpu(port->gids[0].global.subnet_prefix);
	attr->state = up ? IB_PORT_ACTIVE : IB_PORT_DOWN;
	attr->phys_state = up ? IB_PORT_PHYS_STATE_LINK_UP : IB_PORT_PHYS_STATE_POLLING;
	attr->max_mtu = IBSIM_MTU;
	attr->active_mtu = IBSIM_MTU;
	attr->gid_tbl_len = IBSIM_GIDS;
	attr->pkey_tbl_len = IBSIM_PKEYS;
	attr->port_cap_flags = IB_PORT_CM_SUP;
	attr->max_msg_sz = MAX_MESSAGE;
	attr->subnet_timeout = SUBNET_TIMEOUT;
	attr->lid = port->lid;
	attr->sm_lid = IBSIM_SA_LID;
	attr->max_vl_num = 1;
	attr->active_width = IB_WIDTH_4X;
	attr->active_speed = IB_SPEED_SDR;
	return 0;
}

static int get_port_immutable(struct ib_device *ibdev, u32 num, struct ib_port_immutable *imm)
{
	/* The subnet is born configured, so there is no QP 0. */
	imm->core_cap_flags = RDMA_CORE_PORT_IBA_IB & ~RDMA_CORE_CAP_IB_SMI;
	imm->gid_tbl_len = IBSIM_GIDS;
	imm->pkey_tbl_len = IBSIM_PKEYS;
	imm->max_mad_size = IB_MGMT_MAD_SIZE;
	if (ibsim_opa) {
		imm->core_cap_flags |= RDMA_CORE_CAP_OPA_MAD | RDMA_CORE_CAP_OPA_AH;
		imm->max_mad_size = OPA_MGMT_MAD_SIZE;
	}
	return 0;
}

/* ib_cm announces itself here, and gives up on a port that refuses. */
static int modify_port(struct ib_device *ibdev, u32 num, int mask, struct ib_port_modify *change)
{
	return 0;
}

static int query_gid(struct ib_device *ibdev, u32 num, int index, union ib_gid *gid)
{
	if (index >= IBSIM_GIDS)
		return -EINVAL;
	*gid = ibsim_port(ibdev, num)->gids[index];
	return 0;
}

static int query_pkey(struct ib_device *ibdev, u32 num, u16 index, u16 *pkey)
{
	if (index >= IBSIM_PKEYS)
		return -EINVAL;
	*pkey = ibsim_port(ibdev, num)->pkeys[index];
	return 0;
}

static int create_ah(struct ib_ah *ah, struct rdma_ah_init_attr *init, struct ib_udata *udata)
{
	to_ibsim_ah(ah)->attr = *init->ah_attr;
	return ibsim_tap_create_ah();
}

static int query_ah(struct ib_ah *ah, struct rdma_ah_attr *attr)
{
	*attr = to_ibsim_ah(ah)->attr;
	attr->grh.sgid_attr = NULL;
	return 0;
}

static int destroy_ah(struct ib_ah *ah, u32 flags)
{
	ibsim_tap_destroy_ah();
	return 0;
}

static const struct ib_device_ops device_ops = {
	.owner = THIS_MODULE,
	.driver_id = RDMA_DRIVER_UNKNOWN,

	.query_device = query_device,
	.query_port = query_port,
	.get_port_immutable = get_port_immutable,
	.modify_port = modify_port,
	.query_gid = query_gid,
	.query_pkey = query_pkey,
	.create_ah = create_ah,
	.query_ah = query_ah,
	.destroy_ah = destroy_ah,

	INIT_RDMA_OBJ_SIZE(ib_ah, ibsim_ah, ibah),
};

/* ib_sa learns that the SA has OPA path records only after a port has come up. */
static void announce_ports(struct ib_device *ibdev)
{
	struct ib_event event = { .device = ibdev, .event = IB_EVENT_PORT_ACTIVE };

	rdma_for_each_port(ibdev, event.element.port_num)
		if (READ_ONCE(ibsim_port(ibdev, event.element.port_num)->up))
			ib_dispatch_event(&event);
}

int ibsim_plug(struct ibsim_node *node)
{
	struct ibsim_dev *dev = ib_alloc_device(ibsim_dev, ibdev);
	struct ib_device *ibdev;
	int ret;

	if (!dev)
		return -ENOMEM;
	dev->node = node;
	ibdev = &dev->ibdev;
	ibdev->node_type = RDMA_NODE_IB_CA;
	ibdev->node_guid = cpu_to_be64(node->guid);
	ibdev->phys_port_cnt = node->nr_ports;
	ibdev->num_comp_vectors = 1;
	ibdev->dev.parent = node->parent;
	strscpy(ibdev->node_desc, "simulated InfiniBand adapter", sizeof(ibdev->node_desc));
	ib_set_device_ops(ibdev, &device_ops);
	ib_set_device_ops(ibdev, &ibsim_cq_ops);
	ib_set_device_ops(ibdev, &ibsim_qp_ops);
	ib_set_device_ops(ibdev, &ibsim_mr_ops);
	ib_set_device_ops(ibdev, &ibsim_queue_ops);
	ib_set_device_ops(ibdev, &ibsim_post_ops);

	WRITE_ONCE(node->dev, dev);
	ret = ib_register_device(ibdev, node->name, NULL);
	if (ret) {
		WRITE_ONCE(node->dev, NULL);
		ib_dealloc_device(ibdev);
	} else if (ibsim_opa) {
		announce_ports(ibdev);
	}
	return ret;
}

void ibsim_unplug(struct ibsim_node *node)
{
	struct ib_device *ibdev = &node->dev->ibdev;

	ib_unregister_device(ibdev);
	spin_lock_irq(&ibsim_lock);
	WRITE_ONCE(node->dev, NULL);
	for (unsigned int i = 0; i < node->nr_ports; i++)
		ibsim_mcast_forget(&node->ports[i]);
	spin_unlock_irq(&ibsim_lock);
	ib_dealloc_device(ibdev);
}

// SPDX-License-Identifier: GPL-2.0-only
/* What kind of port this is. Its backends are chosen once, and only by capability. */
#include "base/port.h"
#include "link/ib.h"
#include "link/ip.h"
#include "link/roce.h"
#include "proto/ib/proto.h"
#include "proto/iw/proto.h"
#include "select.h"

static bool cma_port_has_gid_type(const struct cma_port *port, enum ib_gid_type type)
{
	return roce_gid_type_mask_support(port->device, port->num) & BIT(type);
}

void cma_select_backends(struct cma_port *port)
{
	struct ib_device *device = port->device;

	if (rdma_cap_ib_cm(device, port->num)) {
		if (rdma_cap_ib_sa(device, port->num))
			port->link = &cma_ib_link;
		else if (rdma_cap_eth_ah(device, port->num))
			port->link = &cma_roce_link;
		port->proto = port->link ? &cma_ib_proto : NULL;
		port->transport = RDMA_TRANSPORT_IB;
	} else if (rdma_cap_iw_cm(device, port->num)) {
		port->link = &cma_ip_link;
		port->proto = &cma_iw_proto;
		port->transport = RDMA_TRANSPORT_IWARP;
	}

	port->kind = device->node_type;
	if (cma_port_has_gid_type(port, IB_GID_TYPE_ROCE_UDP_ENCAP))
		port->gid_type = IB_GID_TYPE_ROCE_UDP_ENCAP;
	else if (cma_port_has_gid_type(port, IB_GID_TYPE_ROCE))
		port->gid_type = IB_GID_TYPE_ROCE;
}

/* InfiniBand and RoCE v1 go by one name, so the port decides which is meant. */
int cma_port_set_gid_type(struct cma_port *port, enum ib_gid_type type)
{
	if (type == IB_GID_TYPE_IB && port->link == &cma_roce_link)
		type = IB_GID_TYPE_ROCE;
	if (!cma_port_has_gid_type(port, type))
		return -EINVAL;
	WRITE_ONCE(port->gid_type, type);
	return 0;
}

/* The kind of port that a client means by a node type: 0 for any, or -EINVAL. */
int cma_kind_of_node(u8 type)
{
	if (type == RDMA_NODE_UNSPECIFIED)
		return 0;
	return type == RDMA_NODE_IB_CA || type == RDMA_NODE_RNIC ? type : -EINVAL;
}

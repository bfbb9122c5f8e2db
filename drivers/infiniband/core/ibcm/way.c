// SPDX-License-Identifier: GPL-2.0-only
/* From a path record to a port, a P_Key index and a peer. */
#include <rdma/ib_cache.h>

#include "way.h"

static struct icm_port *icm_way_port(struct icm_device *dev, struct sa_path_rec *path,
				     const struct ib_gid_attr *sgid_attr)
{
	struct icm_port *port;

	if (icm_is_gone(dev) || (sgid_attr && sgid_attr->device != dev->ibdev))
		return NULL;
	if (sgid_attr)
		return icm_port_of(dev, sgid_attr->port_num);
	sgid_attr = rdma_find_gid(dev->ibdev, &path->sgid, sa_conv_pathrec_to_gid_type(path), NULL);
	if (IS_ERR(sgid_attr))
		return NULL;
	port = icm_port_of(dev, sgid_attr->port_num);
	rdma_put_gid_attr(sgid_attr);
	return port;
}

static void icm_way_expect(struct icm_way *way, const struct rdma_ah_attr *attr)
{
	const struct sa_path_rec *path = &way->path;
	u32 dlid = rdma_ah_get_dlid(attr);

	way->other_end = (struct icm_sender){ .port_num = attr->port_num };
	if (!dlid || dlid == be16_to_cpu(IB_LID_PERMISSIVE) ||
	    (path->hop_limit > 1 && icm_is_routed(&path->sgid, &path->dgid)))
		way->other_end.gid = path->dgid;
	else
		way->other_end.lid = dlid;
}

/*
 * Looks up the rest for @way->path. Without @sgid_attr the port is the one that has the path's
 * source GID. May sleep, but waits for no neighbour.
 */
int icm_way_set(struct icm_way *way, struct icm_device *dev, const struct ib_gid_attr *sgid_attr)
{
	struct icm_port *port = icm_way_port(dev, &way->path, sgid_attr);
	struct rdma_ah_attr attr;
	int err;

	if (!port)
		return -EINVAL;
	err = ib_find_cached_pkey(dev->ibdev, port->num, be16_to_cpu(way->path.pkey),
				  &way->pkey_index);
	if (err)
		return err;
	err = ib_init_ah_attr_from_path(dev->ibdev, port->num, &way->path, &attr, sgid_attr);
	if (err)
		return err;
	/* A user can hand in any path record, and we go by the address's type. */
	if (port->is_roce == sa_path_is_roce(&way->path)) {
		icm_way_expect(way, &attr);
		way->peer = icm_peer_find(port, &attr);
		err = way->peer ? 0 : -ENOMEM;
	} else {
		err = -EINVAL;
	}
	rdma_destroy_ah_attr(&attr);
	return err;
}

void icm_way_clear(struct icm_way *way)
{
	if (way->peer)
		icm_peer_put(way->peer);
	way->peer = NULL;
}

/* For an alternate path, or NULL. */
void icm_way_free(struct icm_way *way)
{
	if (way)
		icm_way_clear(way);
	kfree(way);
}

/* The address borrows the way's reference to its source GID. */
void icm_way_qp_address(const struct icm_way *way, struct rdma_ah_attr *attr)
{
	*attr = way->peer->attr;
	if (attr->ah_flags & IB_AH_GRH)
		attr->grh.flow_label = be32_to_cpu(way->path.flow_label);
	if (attr->type == RDMA_AH_ATTR_TYPE_IB && way->qp_dlid &&
	    way->qp_dlid != be16_to_cpu(IB_LID_PERMISSIVE))
		rdma_ah_set_dlid(attr, way->qp_dlid);
}

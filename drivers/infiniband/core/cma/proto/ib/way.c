// SPDX-License-Identifier: GPL-2.0-only
/* The way to a peer, for messages from our own QP. */
#include <rdma/ib_cache.h>

#include "proto/ib/way.h"

/*
 * The source GID as it is in the table now, held, or an error: -ENODEV without the netdev.
 * A bond's failover replaces the entry. A child has the port's default kind of GID, but its
 * peer may speak the other.
 */
const struct ib_gid_attr *cma_peer_gid(struct cma_peer *peer)
{
	const struct ib_gid_attr *attr = ERR_PTR(-ENODEV);
	struct cma_port *port = peer->port;
	struct net_device *ndev;

	if (!sa_path_is_roce(&peer->path))
		return rdma_find_gid_by_port(port->device, &peer->path.sgid, IB_GID_TYPE_IB,
					     port->num, NULL);
	rcu_read_lock();
	ndev = dev_get_by_index_rcu(peer->net, peer->ifindex);
	if (ndev)
		attr = rdma_find_gid_by_port(port->device, &peer->path.sgid,
					     sa_conv_pathrec_to_gid_type(&peer->path), port->num,
					     ndev);
	if (ndev && IS_ERR(attr))
		attr = rdma_find_gid_by_port(port->device, &peer->path.sgid, peer->gid_type,
					     port->num, ndev);
	rcu_read_unlock();
	return attr;
}

/*
 * An address handle, or NULL; between cma_echo_begin() and cma_echo_end(). On RoCE each has a
 * new flow label, and so perhaps another ECMP path.
 */
struct ib_ah *cma_peer_ah(struct cma_peer *peer, const struct ib_gid_attr *gid,
			  struct cma_echo_target *target)
{
	struct rdma_ah_attr attr;
	struct ib_ah *ah;

	if (sa_path_is_roce(&peer->path))
		peer->path.flow_label = cpu_to_be32(get_random_u32() & IB_GRH_FLOWLABEL_MASK);
	if (ib_init_ah_attr_from_path(peer->port->device, peer->port->num, &peer->path, &attr, gid))
		return NULL;
	ah = cma_echo_create_ah(target, &attr);
	rdma_destroy_ah_attr(&attr);
	return ah;
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * RoCE links. A GID is an IP address of a netdev, and there is no SA: paths and
 * multicast groups are made up here, from what the IP stack knows.
 */
#include <linux/bitfield.h>
#include <linux/igmp.h>
#include <net/route.h>
#include <rdma/ib_cache.h>

#include "addr/neigh.h"
#include "addr/qkey.h"
#include "base/group.h"
#include "base/id.h"
#include "base/link.h"
#include "base/path.h"
#include "base/port.h"
#include "base/sockaddr.h"
#include "diag/explain.h"
#include "link/common.h"
#include "link/roce.h"

#define CMA_ROCE_PKEY		0xffff

static bool cma_roce_find_gid(struct cma_port *port, const union ib_gid *gid,
			      struct net_device *ndev, struct rdma_dev_addr *addr)
{
	const struct ib_gid_attr *attr;

	attr = rdma_find_gid_by_port(port->device, gid, READ_ONCE(port->gid_type), port->num, ndev);
	addr->sgid_attr = IS_ERR(attr) ? NULL : attr;
	return addr->sgid_attr;
}

static bool cma_roce_match_ip(struct cma_port *port, struct net_device *ndev,
			      const union cma_addr *ip, struct rdma_dev_addr *addr)
{
	union ib_gid gid;

	cma_addr_to_gid(ip, &gid);
	return ndev->type != ARPHRD_INFINIBAND && cma_roce_find_gid(port, &gid, ndev, addr);
}

static bool cma_roce_match_gid(struct cma_port *port, const union ib_gid *gid, u16 pkey,
			       struct rdma_dev_addr *addr)
{
	struct net_device *ndev = NULL;

	if (addr->bound_dev_if) {
		ndev = dev_get_by_index_rcu(addr->net, addr->bound_dev_if);
		if (!ndev)
			return false;
	}
	if (!cma_roce_find_gid(port, gid, ndev, addr))
		return false;

	ndev = rdma_read_gid_attr_ndev_rcu(addr->sgid_attr);
	if (!IS_ERR(ndev) && net_eq(dev_net(ndev), addr->net)) {
		rdma_copy_src_l2_addr(addr, ndev);
		return true;
	}
	cma_drop_gid(addr);
	return false;
}

static struct net_device *cma_roce_request_netdev(const struct cma_arrival *at)
{
	struct net_device *ndev = NULL;

	rcu_read_lock();
	if (at->gid_attr)
		ndev = rdma_read_gid_attr_ndev_rcu(at->gid_attr);
	if (IS_ERR(ndev))
		ndev = NULL;
	dev_hold(ndev);
	rcu_read_unlock();
	return ndev;
}

/* A QP keeps its entry of the GID table, and an address that comes back gets a new one. */
static bool cma_roce_lost_source(struct cma_id *id)
{
	bool lost;

	rcu_read_lock();
	lost = IS_ERR(rdma_read_gid_attr_ndev_rcu(cma_link_addr(id)->sgid_attr));
	rcu_read_unlock();
	return lost;
}

static enum ib_mtu cma_roce_max_mtu(const struct net_device *ndev)
{
	return iboe_get_mtu(READ_ONCE(ndev->mtu));
}

static void cma_roce_read_gids(struct cma_id *id, union ib_gid *sgid, union ib_gid *dgid)
{
	cma_addr_to_gid(cma_src(id), sgid);
	cma_addr_to_gid(cma_dst(id), dgid);
}

static u16 cma_roce_pkey(struct cma_id *id)
{
	return CMA_ROCE_PKEY;
}

/* The id's netdev, or NULL if that is gone; under RCU. */
static struct net_device *cma_roce_netdev(struct cma_id *id)
{
	return dev_get_by_index_rcu(cma_id_net(id), cma_link_addr(id)->bound_dev_if);
}

static bool cma_roce_has_v2(struct cma_id *id)
{
	return rdma_protocol_roce_udp_encap(id->pub.device, id->pub.port_num);
}

/* Only v2 crosses a router. */
static void cma_roce_address_path(struct cma_id *id, struct sa_path_rec *path)
{
	const struct rdma_dev_addr *link = cma_link_addr(id);
	bool routed = link->network == RDMA_NETWORK_IPV4 || link->network == RDMA_NETWORK_IPV6;

	path->rec_type = routed && cma_roce_has_v2(id) ?
			 SA_PATH_REC_TYPE_ROCE_V2 :
			 sa_conv_gid_to_pathrec_type(link->sgid_attr->gid_type);
	path->roce.route_resolved = true;
	memcpy(path->roce.dmac, link->dst_dev_addr, ETH_ALEN);
}

static void cma_roce_follow(struct cma_id *id, const u8 *lladdr)
{
	memcpy(cma_link_addr(id)->dst_dev_addr, lladdr, ETH_ALEN);
	memcpy(id->pub.route.path_rec->roce.dmac, lladdr, ETH_ALEN);
}

static int cma_roce_adopt_path(struct cma_id *id, struct sa_path_rec *path)
{
	bool present;

	rcu_read_lock();
	present = cma_roce_netdev(id);
	rcu_read_unlock();
	if (!present)
		return cma_explain(id, RDMA_CM_R_NO_RDMA_DEVICE, -ENODEV);
	cma_roce_address_path(id, path);
	return 0;
}

/* The priority that the netdev would give to IP traffic with this TOS; under RCU. */
static u8 cma_roce_service_level(struct net_device *ndev, u8 tos)
{
	struct list_head *iter = &ndev->adj_list.lower;
	u32 priority = rt_tos2priority(tos);
	struct net_device *lower, *real;

	lower = is_vlan_dev(ndev) ? NULL : netdev_next_lower_dev_rcu(ndev, &iter);
	if (lower)
		ndev = lower;
	real = is_vlan_dev(ndev) ? vlan_dev_real_dev(ndev) : ndev;
	if (netdev_get_num_tc(real))
		return netdev_get_prio_tc_map(real, priority);
	if (is_vlan_dev(ndev))
		return FIELD_GET(VLAN_PRIO_MASK, vlan_dev_get_egress_qos_mask(ndev, priority));
	return 0;
}

/* What differs between two ids to one peer: the label spreads them over ECMP paths. */
static void cma_roce_own_path(struct cma_id *id)
{
	struct sa_path_rec *path = id->pub.route.path_rec;
	const union cma_addr *src = cma_src(id);
	u32 label = 0;

	if (src->sa.sa_family == AF_INET6)
		label = ntohl(src->in6.sin6_flowinfo & IPV6_FLOWLABEL_MASK);
	if (!label)
		label = (cma_addr_ps_port(src) * 31 + cma_addr_ps_port(cma_dst(id))) &
			IB_GRH_FLOWLABEL_MASK;
	if (cma_roce_has_v2(id))
		path->flow_label = cpu_to_be32(label);
	/* The path holds the peer's MAC, so the id must hear if that changes. */
	cma_neigh_watch(id);
}

static int cma_roce_resolve_route(struct cma_id *id, unsigned long timeout_ms)
{
	const struct rdma_dev_addr *link = cma_link_addr(id);
	struct sa_path_rec path = {
		.sgid = link->sgid_attr->gid,
		.dgid = link->sgid_attr->gid,
		.pkey = cpu_to_be16(CMA_ROCE_PKEY),
		.reversible = 1,
		.hop_limit = link->hoplimit,
		.traffic_class = cma_test(id, CMA_F_TOS_SET) ? id->tos : READ_ONCE(id->port->tos),
		.rate = IB_RATE_PORT_CURRENT,
		.rate_selector = IB_SA_EQ,
		.mtu_selector = IB_SA_EQ,
		.packet_life_time_selector = IB_SA_EQ,
		/* ib_cm makes the ACK timeout one more than this. */
		.packet_life_time = id->ack_timeout ? id->ack_timeout - 1 : CMA_ROCE_PACKET_LIFE,
	};
	struct net_device *ndev;
	unsigned int mtu = 0;

	rcu_read_lock();
	ndev = cma_roce_netdev(id);
	if (ndev) {
		mtu = READ_ONCE(ndev->mtu);
		path.sl = cma_roce_service_level(ndev, path.traffic_class);
	}
	rcu_read_unlock();
	if (!ndev)
		return cma_explain(id, RDMA_CM_R_NO_RDMA_DEVICE, -ENODEV);
	path.mtu = iboe_get_mtu(mtu);
	if (!path.mtu)
		return cma_explain(id, RDMA_CM_R_MTU_TOO_SMALL, -EINVAL, .value = mtu);

	if (!cma_test(id, CMA_F_LOOPBACK))
		cma_addr_to_gid(cma_dst(id), &path.dgid);
	cma_roce_address_path(id, &path);
	cma_path_store(id, &path, NULL);
	cma_roce_own_path(id);
	return 0;
}

/* Switches forward an IPv4 group only to those who ask for it. */
static int cma_roce_igmp(struct cma_group *group, int ifindex, bool join)
{
	__be32 addr = ((struct in6_addr *)&group->rec.mgid)->s6_addr32[3];
	struct in_device *in_dev = NULL;
	struct net_device *ndev;

	rtnl_lock();
	ndev = __dev_get_by_index(cma_id_net(group->id), ifindex);
	if (ndev)
		in_dev = __in_dev_get_rtnl(ndev);
	if (in_dev && join)
		ip_mc_inc_group(in_dev, addr);
	else if (in_dev)
		ip_mc_dec_group(in_dev, addr);
	rtnl_unlock();
	return in_dev ? 0 : -ENODEV;
}

static int cma_roce_join(struct cma_group *group)
{
	struct ib_sa_mcmember_rec *rec = &group->rec;
	struct cma_id *id = group->id;
	const struct rdma_dev_addr *link = cma_link_addr(id);
	struct net_device *ndev;
	union cma_addr ip;
	bool v2;
	int err;

	if (cma_addr_is_zero(&group->addr))
		return -EINVAL;
	rcu_read_lock();
	ndev = cma_roce_netdev(id);
	rec->mtu = ndev ? cma_roce_max_mtu(ndev) : 0;
	rcu_read_unlock();
	if (!rec->mtu)
		return ndev ? -EINVAL : -ENODEV;

	group->gid_type = READ_ONCE(id->port->gid_type);
	v2 = group->gid_type == IB_GID_TYPE_ROCE_UDP_ENCAP;
	cma_addr_to_ip(&group->addr, &ip);
	if (v2 && ip.sa.sa_family != AF_INET)
		return -ENOTSUPP;
	err = READ_ONCE(id->qkey) ? 0 : cma_qkey_default(id);
	if (err)
		return err;

	cma_addr_to_gid(&ip, &rec->mgid);
	/* v1 has no IP header, so the GID itself must say that it is multicast. */
	if (!v2 && ip.sa.sa_family == AF_INET)
		*(__be16 *)rec->mgid.raw = htons(0xff0e);
	rec->port_gid = link->sgid_attr->gid;
	rec->pkey = cpu_to_be16(CMA_ROCE_PKEY);
	rec->qkey = cpu_to_be32(READ_ONCE(id->qkey));
	rec->rate = IB_RATE_PORT_CURRENT;
	rec->hop_limit = v2 ? IPV6_DEFAULT_HOPLIMIT : 1;

	if (v2 && group->join_state != BIT(SENDONLY_FULLMEMBER_JOIN)) {
		err = cma_roce_igmp(group, link->bound_dev_if, true);
		if (err)
			return err;
		group->igmp_ifindex = link->bound_dev_if;
	}
	cma_group_report(group, 0, rec);
	return 0;
}

static void cma_roce_leave(struct cma_group *group)
{
	if (group->igmp_ifindex)
		cma_roce_igmp(group, group->igmp_ifindex, false);
}

const struct cma_link_ops cma_roce_link = {
	.name = "roce",
	.needs_netdev = true,
	.match_ip = cma_roce_match_ip,
	.match_gid = cma_roce_match_gid,
	.match_self = cma_link_match_any_netdev,
	.is_up = cma_link_netdev_is_up,
	.lost_source = cma_roce_lost_source,
	.max_mtu = cma_roce_max_mtu,
	.follow = cma_roce_follow,
	.request_netdev = cma_roce_request_netdev,
	.resolve_route = cma_roce_resolve_route,
	.adopt_path = cma_roce_adopt_path,
	.copied_route = cma_roce_own_path,
	.read_gids = cma_roce_read_gids,
	.pkey = cma_roce_pkey,
	.join = cma_roce_join,
	.leave = cma_roce_leave,
};

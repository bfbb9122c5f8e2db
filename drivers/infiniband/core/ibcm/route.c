// SPDX-License-Identifier: GPL-2.0-only
/*
 * Asking the IP stack about a RoCE address. ib_core's own lookup sleeps, for up to a second,
 * and so cannot run where every sender's messages arrive.
 */
#include <linux/etherdevice.h>
#include <net/ip6_route.h>
#include <net/route.h>
#include <rdma/ib_addr.h>
#include <rdma/ib_cache.h>

#include "../cma/compat/kernel.h"
#include "route.h"

static const struct in6_addr *icm_ip(const union ib_gid *gid)
{
	return (const struct in6_addr *)gid->raw;
}

/* Such a GID has the MAC address in it. */
static bool icm_needs_no_route(const struct ib_global_route *grh)
{
	return grh->sgid_attr->gid_type == IB_GID_TYPE_ROCE &&
	       rdma_link_local_addr((struct in6_addr *)icm_ip(&grh->dgid));
}

static struct dst_entry *icm_route(const struct ib_global_route *grh, struct net_device *ndev)
{
	const struct in6_addr *src = icm_ip(&grh->sgid_attr->gid), *dst = icm_ip(&grh->dgid);

	if (ipv6_addr_v4mapped(src) != ipv6_addr_v4mapped(dst))
		return ERR_PTR(-EAFNOSUPPORT);
	if (ipv6_addr_v4mapped(dst))
		return (struct dst_entry *)ip_route_output_key(dev_net(ndev), &(struct flowi4){
			.flowi4_oif = ndev->ifindex,
			.saddr = src->s6_addr32[3],
			.daddr = dst->s6_addr32[3],
		});
	if (!ipv6_mod_enabled())
		return ERR_PTR(-EAFNOSUPPORT);
	return cma_ip6_route(dev_net(ndev), (&(struct flowi6){
		.flowi6_oif = ndev->ifindex,
		.saddr = *src,
		.daddr = *dst,
	}));
}

static int icm_neighbour_read(struct dst_entry *route, const void *ip, u8 *dmac,
			      struct neighbour **awaited)
{
	struct neighbour *neigh = dst_neigh_lookup(route, ip);
	int err = -EAGAIN;

	if (!neigh)
		return -ENOBUFS;
	read_lock_bh(&neigh->lock);
	if (neigh->nud_state & NUD_VALID) {
		memcpy(dmac, neigh->ha, ETH_ALEN);
		err = 0;
	}
	read_unlock_bh(&neigh->lock);
	if (err)
		*awaited = neigh;
	else
		neigh_release(neigh);
	return err;
}

static int icm_route_read(struct rdma_ah_attr *attr, struct dst_entry *route,
			  struct net_device *ndev, struct neighbour **awaited)
{
	const struct in6_addr *dst = icm_ip(&attr->grh.dgid);
	bool is_ipv4 = ipv6_addr_v4mapped(dst), is_local;

	if (is_ipv4) {
		attr->grh.hop_limit = ip4_dst_hoplimit(route);
		is_local = container_of(route, struct rtable, dst)->rt_type == RTN_LOCAL;
	} else {
		attr->grh.hop_limit = ip6_dst_hoplimit(route);
		is_local = container_of(route, struct rt6_info, dst)->rt6i_flags & RTF_LOCAL;
	}
	if (is_local)
		memcpy(attr->roce.dmac, ndev->dev_addr, ETH_ALEN);
	if (is_local || ndev->flags & IFF_NOARP)
		return 0;
	return icm_neighbour_read(route, is_ipv4 ? (void *)&dst->s6_addr32[3] : dst,
				  attr->roce.dmac, awaited);
}

/*
 * Fills in the MAC address and hop limit for @attr's two GIDs. Returns -EAGAIN, and a
 * reference in @awaited, if the next hop has yet to answer.
 */
int icm_route_resolve(struct rdma_ah_attr *attr, struct neighbour **awaited)
{
	struct net_device *ndev;
	struct dst_entry *route;
	int err;

	if (icm_needs_no_route(&attr->grh)) {
		rdma_get_ll_mac((struct in6_addr *)icm_ip(&attr->grh.dgid), attr->roce.dmac);
		return 0;
	}
	rcu_read_lock();
	ndev = rdma_read_gid_attr_ndev_rcu(attr->grh.sgid_attr);
	route = IS_ERR(ndev) ? ERR_CAST(ndev) : icm_route(&attr->grh, ndev);
	err = PTR_ERR_OR_ZERO(route);
	if (!err) {
		err = icm_route_read(attr, route, ndev, awaited);
		dst_release(route);
	}
	rcu_read_unlock();
	return err;
}

/*
 * rxe puts its QP1 into the error state, for good, when the IP stack refuses one of its
 * packets. So any message is dropped as if it were lost unless icm_link_is_up(), and a timer's
 * also unless icm_route_exists(). That one costs more, and needs interrupts enabled.
 */
bool icm_route_exists(const struct rdma_ah_attr *attr)
{
	struct net_device *ndev;
	struct dst_entry *route;

	if (attr->type != RDMA_AH_ATTR_TYPE_ROCE || icm_needs_no_route(&attr->grh))
		return true;
	rcu_read_lock();
	ndev = rdma_read_gid_attr_ndev_rcu(attr->grh.sgid_attr);
	route = IS_ERR(ndev) ? ERR_CAST(ndev) : icm_route(&attr->grh, ndev);
	rcu_read_unlock();
	if (IS_ERR(route))
		return false;
	dst_release(route);
	return true;
}

/* Also false once the source GID has been deleted. */
bool icm_link_is_up(const struct rdma_ah_attr *attr)
{
	struct net_device *ndev;
	bool up;

	if (attr->type != RDMA_AH_ATTR_TYPE_ROCE)
		return true;
	rcu_read_lock();
	ndev = rdma_read_gid_attr_ndev_rcu(attr->grh.sgid_attr);
	/* A message to ourselves needs no cable. */
	up = !IS_ERR(ndev) && netif_running(ndev) &&
	     (netif_carrier_ok(ndev) ||
	      ether_addr_equal_unaligned(attr->roce.dmac, ndev->dev_addr));
	rcu_read_unlock();
	return up;
}

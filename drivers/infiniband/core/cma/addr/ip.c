// SPDX-License-Identifier: GPL-2.0-only
/*
 * Asking the IP stack. Nothing is cached here, so no answer outlives a change. All
 * addresses are plain IPv4 or IPv6.
 */
#include <net/ip6_route.h>
#include <net/ip_fib.h>
#include <net/route.h>

#include "addr/ip.h"
#include "addr/neigh.h"
#include "addr/netdev.h"
#include "base/link.h"
#include "base/sockaddr.h"
#include "compat/kernel.h"

struct cma_hop {
	struct dst_entry *dst;
	int hop_limit;
	bool local;
	bool gateway;
};

/* Whether an id with a device speaks from an IP address of a netdev. That is then in @ip. */
bool cma_id_local_ip(struct cma_id *id, union cma_addr *ip)
{
	cma_addr_to_ip(cma_src(id), ip);
	return !cma_test(id, CMA_F_LOOPBACK) && cma_link_addr(id)->bound_dev_if &&
	       (!cma_addr_is_ib(cma_src(id)) || id->port->link->needs_netdev);
}

/* Whether the netdev @ifindex is there, and @ip is an address that it can send from. */
bool cma_ip_is_local(struct net *net, int ifindex, const union cma_addr *ip)
{
	struct net_device *ndev;
	bool local;

	rcu_read_lock();
	ndev = dev_get_by_index_rcu(net, ifindex);
	local = ndev && (cma_netdev_has_addr(ndev, ip) ||
			 (!cma_addr_needs_scope(ip) && cma_netdev_with_addr(net, ip)));
	rcu_read_unlock();
	return local;
}

static int cma_hop_ipv4(struct net *net, union cma_addr *src, const union cma_addr *dst, int oif,
			struct cma_hop *hop)
{
	struct flowi4 flow = {
		.flowi4_oif = oif,
		.saddr = src->in.sin_addr.s_addr,
		.daddr = dst->in.sin_addr.s_addr,
	};
	struct rtable *rt = ip_route_output_key(net, &flow);

	if (IS_ERR(rt))
		return PTR_ERR(rt);
	src->in.sin_addr.s_addr = flow.saddr;
	hop->dst = &rt->dst;
	hop->hop_limit = ip4_dst_hoplimit(&rt->dst);
	hop->local = rt->rt_type == RTN_LOCAL;
	hop->gateway = rt->rt_uses_gateway;
	return 0;
}

static int cma_hop_ipv6(struct net *net, union cma_addr *src, const union cma_addr *dst, int oif,
			struct cma_hop *hop)
{
	struct flowi6 flow = {
		.flowi6_oif = oif,
		.saddr = src->in6.sin6_addr,
		.daddr = dst->in6.sin6_addr,
	};
	u32 flags;

	if (!ipv6_mod_enabled())
		return -EADDRNOTAVAIL;
	hop->dst = cma_ip6_route(net, &flow);
	if (IS_ERR(hop->dst))
		return PTR_ERR(hop->dst);
	flags = container_of(hop->dst, struct rt6_info, dst)->rt6i_flags;
	src->in6.sin6_addr = flow.saddr;
	hop->hop_limit = ip6_dst_hoplimit(hop->dst);
	hop->local = flags & RTF_LOCAL;
	hop->gateway = flags & RTF_GATEWAY;
	return 0;
}

/* Fills in a zero @src. The caller releases hop->dst. */
static int cma_hop_find(struct net *net, union cma_addr *src, const union cma_addr *dst, int oif,
			struct cma_hop *hop)
{
	if (dst->sa.sa_family == AF_INET)
		return cma_hop_ipv4(net, src, dst, oif, hop);
	return cma_hop_ipv6(net, src, dst, oif, hop);
}

static struct neighbour *cma_hop_neighbour(const struct cma_hop *hop, const union cma_addr *dst)
{
	if (dst->sa.sa_family == AF_INET)
		return dst_neigh_lookup(hop->dst, &dst->in.sin_addr);
	return dst_neigh_lookup(hop->dst, &dst->in6.sin6_addr);
}

/* One of our own addresses is reached through the netdev that has it. */
static int cma_ip_local(struct cma_ip_route *route)
{
	struct rdma_dev_addr *link = &route->link;
	struct net_device *ndev;

	if (route->oif)
		ndev = dev_get_by_index_rcu(link->net, route->oif);
	else
		ndev = cma_netdev_with_addr(link->net, &route->dst);
	if (!ndev)
		return -ENODEV;
	rdma_copy_src_l2_addr(link, ndev);
	memcpy(link->dst_dev_addr, link->src_dev_addr, MAX_ADDR_LEN);
	return 0;
}

static int cma_ip_remote(struct cma_ip_route *route, const struct cma_hop *hop,
			 struct net_device *ndev)
{
	struct rdma_dev_addr *link = &route->link;
	struct neighbour *neigh;
	bool known;

	rdma_copy_src_l2_addr(link, ndev);
	if (hop->gateway && ndev->type == ARPHRD_INFINIBAND)
		return -EREMOTE;
	if (hop->gateway)
		link->network = route->dst.sa.sa_family == AF_INET ? RDMA_NETWORK_IPV4 :
								     RDMA_NETWORK_IPV6;

	/* A full neighbour table is a miss like any other: it may have room later. */
	neigh = cma_hop_neighbour(hop, &route->dst);
	if (!neigh)
		return -ENODATA;
	/* The state turns valid before the address is written, both under this lock. */
	read_lock_bh(&neigh->lock);
	known = neigh->nud_state & NUD_VALID;
	if (known)
		memcpy(link->dst_dev_addr, neigh->ha, ndev->addr_len);
	read_unlock_bh(&neigh->lock);
	if (!known) {
		cma_neigh_key(neigh, &route->next_hop);
		neigh_event_send(neigh, NULL);
	}
	neigh_release(neigh);
	return known ? 0 : -ENODATA;
}

/*
 * Finds the source address, the netdev and the next hop's link address.
 *
 * -ENODATA: the next hop has been asked, and has yet to answer.
 * -EREMOTE: the peer is beyond an InfiniBand router, so no neighbour knows its GID.
 */
int cma_ip_lookup(struct cma_ip_route *route)
{
	struct net_device *ndev;
	struct cma_hop hop;
	int err;

	rcu_read_lock();
	err = cma_hop_find(route->link.net, &route->src, &route->dst, route->oif, &hop);
	if (!err) {
		ndev = READ_ONCE(hop.dst->dev);
		route->link.hoplimit = hop.hop_limit;
		route->link.network = RDMA_NETWORK_IB;
		if (hop.local || (ndev->flags & IFF_LOOPBACK))
			err = cma_ip_local(route);
		else
			err = cma_ip_remote(route, &hop, ndev);
		dst_release(hop.dst);
	}
	rcu_read_unlock();
	return err;
}

/* The next hop towards @dst, held. NULL if @dst is our own address. */
struct neighbour *cma_ip_next_hop(struct net *net, const union cma_addr *src,
				  const union cma_addr *dst, int oif)
{
	struct neighbour *neigh = NULL;
	union cma_addr from = *src;
	struct cma_hop hop;
	int err;

	rcu_read_lock();
	err = cma_hop_find(net, &from, dst, oif, &hop);
	if (!err) {
		neigh = hop.local ? NULL : cma_hop_neighbour(&hop, dst);
		if (!hop.local && !neigh)
			err = -ENOBUFS;
		dst_release(hop.dst);
	}
	rcu_read_unlock();
	return err ? ERR_PTR(err) : neigh;
}

static int cma_fib_ipv4(struct net *net, __be32 src, __be32 dst, int oif)
{
	struct flowi4 flow = { .flowi4_oif = oif, .saddr = src, .daddr = dst };
	struct net_device *wanted = dev_get_by_index_rcu(net, oif);
	struct fib_result result;

	flow.flowi4_iif = LOOPBACK_IFINDEX;
	if (fib_lookup(net, &flow, &result, 0) || !FIB_RES_DEV(result))
		return 0;
	if (wanted && fib_info_nh_uses_dev(result.fi, wanted))
		return oif;
	return FIB_RES_DEV(result)->ifindex;
}

static int cma_fib_ipv6(struct net *net, const struct in6_addr *src, const struct in6_addr *dst,
			int oif)
{
	struct rt6_info *rt;
	int ifindex;

	if (!ipv6_mod_enabled())
		return 0;
	rt = rt6_lookup(net, dst, ipv6_addr_any(src) ? NULL : src, oif, NULL,
			oif && (ipv6_addr_any(src) || rt6_need_strict(dst)));
	if (!rt)
		return 0;
	ifindex = rt->rt6i_idev ? rt->rt6i_idev->dev->ifindex : 0;
	ip6_rt_put(rt);
	return ifindex;
}

/*
 * The interface that the tables name for @dst, or 0; under RCU. Unlike a lookup
 * for sending, this does not take a peer to be on @oif for want of a route.
 */
int cma_ip_out_netdev(struct net *net, const union cma_addr *src, const union cma_addr *dst,
		      int oif)
{
	if (dst->sa.sa_family == AF_INET)
		return cma_fib_ipv4(net, src->in.sin_addr.s_addr, dst->in.sin_addr.s_addr, oif);
	return cma_fib_ipv6(net, &src->in6.sin6_addr, &dst->in6.sin6_addr, oif);
}

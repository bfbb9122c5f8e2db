// SPDX-License-Identifier: GPL-2.0-only
/*
 * An address can move to another host with no announcement. The IP stack then trusts the
 * old link address for half a minute, and at first asks only that. So while a request goes
 * unanswered we ask too, and ask the whole link once the old link address has been silent. A
 * broadcast at once could move a sound entry to another NIC of the same host.
 */
#include <net/addrconf.h>
#include <net/arp.h>
#include <net/ndisc.h>

#include "addr/doubt.h"
#include "addr/ip.h"
#include "addr/neigh.h"

#define CMA_DOUBT_JIFFIES	(HZ / 2)
#define CMA_DOUBT_MEMORY	(30 * HZ)

/* The id's next hop, held, if its link address is one that was learnt; else NULL. */
static struct neighbour *cma_learnt_hop(struct cma_id *id, union cma_addr *src)
{
	struct neighbour *neigh;
	union cma_addr dst;

	if (!cma_id_local_ip(id, src))
		return NULL;
	cma_addr_to_ip(cma_dst(id), &dst);
	neigh = cma_ip_next_hop(cma_id_net(id), src, &dst, cma_link_addr(id)->bound_dev_if);
	if (IS_ERR_OR_NULL(neigh))
		return NULL;
	if (neigh->dev->ifindex == cma_link_addr(id)->bound_dev_if &&
	    !(READ_ONCE(neigh->nud_state) & (NUD_PERMANENT | NUD_NOARP)))
		return neigh;
	neigh_release(neigh);
	return NULL;
}

/* Asks the known link address, or the whole link if that did not answer our last question. */
static void cma_ask(struct neighbour *neigh, const union cma_addr *src)
{
	unsigned long last, confirmed = READ_ONCE(neigh->confirmed);
	struct net_device *ndev = neigh->dev;
	struct in6_addr target, to;
	char known[MAX_ADDR_LEN];
	struct sk_buff *skb;
	bool everybody;

	/* An IPv4 route can have an IPv6 gateway, which our source address cannot ask. */
	if (neigh->tbl->family != src->sa.sa_family)
		return;
	if (time_before(jiffies, confirmed + CMA_DOUBT_JIFFIES / 2) ||
	    !cma_neigh_may_ask(neigh, &last))
		return;
	everybody = !(READ_ONCE(neigh->nud_state) & NUD_VALID) ||
		    (jiffies - last < CMA_DOUBT_MEMORY && time_before(confirmed, last));

	cma_neigh_key(neigh, &target);
	if (src->sa.sa_family == AF_INET) {
		neigh_ha_snapshot(known, neigh, ndev);
		arp_send(ARPOP_REQUEST, ETH_P_ARP, target.s6_addr32[3], ndev,
			 src->in.sin_addr.s_addr, everybody ? NULL : known, ndev->dev_addr, NULL);
	} else if (IS_ENABLED(CONFIG_IPV6)) {
		to = target;
		if (everybody)
			addrconf_addr_solict_mult(&target, &to);
		skb = ndisc_ns_create(ndev, &target, &src->in6.sin6_addr, 0);
		if (skb)
			ndisc_send_skb(skb, &to, &src->in6.sin6_addr);
	}
}

/* For a failure that a wrong link address can cause: the client's next try may get a better. */
void cma_doubt_once(struct cma_id *id)
{
	union cma_addr src;
	struct neighbour *neigh = cma_learnt_hop(id, &src);

	if (!neigh)
		return;
	cma_ask(neigh, &src);
	neigh_release(neigh);
}

static bool cma_hop_differs(struct cma_id *id, struct neighbour *neigh, u8 *lladdr)
{
	struct rdma_dev_addr *link = cma_link_addr(id);
	/* An IPoIB address starts with a QP number, which says nothing of the port. */
	int from = rdma_addr_gid_offset(link);

	if (!(READ_ONCE(neigh->nud_state) & NUD_VALID))
		return false;
	neigh_ha_snapshot((char *)lladdr, neigh, neigh->dev);
	return memcmp(lladdr + from, link->dst_dev_addr + from, neigh->dev->addr_len - from);
}

/* Whether the id's next hop has a new link address. That is then in @lladdr[MAX_ADDR_LEN]. */
bool cma_next_hop_moved(struct cma_id *id, u8 *lladdr)
{
	union cma_addr src;
	struct neighbour *neigh = cma_learnt_hop(id, &src);
	bool moved = neigh && cma_hop_differs(id, neigh, lladdr);

	if (neigh)
		neigh_release(neigh);
	return moved;
}

static void cma_doubt_timer(struct timer_list *timer)
{
	struct cma_doubt *doubt = container_of(timer, struct cma_doubt, timer);
	struct cma_id *id = doubt->id;
	u8 lladdr[MAX_ADDR_LEN];
	struct neighbour *neigh;
	union cma_addr src;

	neigh = cma_learnt_hop(id, &src);
	if (!neigh)
		return;
	/*
	 * If it differs at our first look, the id's link address may never have been this hop's:
	 * the route may have several, or lead through an InfiniBand router.
	 */
	if (!cma_hop_differs(id, neigh, lladdr)) {
		WRITE_ONCE(doubt->asked, true);
		cma_ask(neigh, &src);
		mod_timer(timer, jiffies + CMA_DOUBT_JIFFIES);
	} else if (doubt->asked) {
		cma_post(id, CMA_W_NEIGH_CHANGED);
	}
	neigh_release(neigh);
}

void cma_doubt_init(struct cma_doubt *doubt, struct cma_id *id)
{
	timer_setup(&doubt->timer, cma_doubt_timer, 0);
	doubt->id = id;
	doubt->asked = false;
}

/* Raises CMA_W_NEIGH_CHANGED if the next hop turns out to have moved. */
void cma_doubt_start(struct cma_doubt *doubt)
{
	mod_timer(&doubt->timer, jiffies + CMA_DOUBT_JIFFIES);
}

void cma_doubt_stop(struct cma_doubt *doubt)
{
	timer_delete_sync(&doubt->timer);
}

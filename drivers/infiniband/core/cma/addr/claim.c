// SPDX-License-Identifier: GPL-2.0-only
/* Giving an id its local address, and the device and the ps port that go with it. */
#include "addr/attach.h"
#include "addr/claim.h"
#include "addr/portspace.h"
#include "addr/source.h"
#include "addr/steer.h"
#include "base/id.h"
#include "base/port.h"
#include "base/proto.h"
#include "base/restrict.h"
#include "base/sockaddr.h"
#include "diag/explain.h"

static int cma_claim_find_ip(struct cma_id *id, const union cma_addr *src,
			     struct cma_source *source)
{
	bool scoped = cma_addr_needs_scope(src);
	struct net_device *ndev;
	union cma_addr ip;

	if (scoped && !src->in6.sin6_scope_id)
		return cma_explain(id, RDMA_CM_R_NO_SCOPE, -EINVAL, .src = src);

	*source = (struct cma_source){ .addr.net = cma_id_net(id) };
	cma_addr_to_ip(src, &ip);
	rcu_read_lock();
	ndev = cma_source_netdev(id, &ip);
	if (ndev)
		rdma_copy_src_l2_addr(&source->addr, ndev);
	rcu_read_unlock();

	if (ndev)
		return cma_source_by_ip(id, &ip, source);
	if (scoped)
		return cma_explain(id, RDMA_CM_R_NO_SCOPE, -ENODEV, .src = src);
	return cma_explain(id, RDMA_CM_R_ADDR_NOT_LOCAL, -EADDRNOTAVAIL, .src = src);
}

static int cma_claim_find(struct cma_id *id, const union cma_addr *src, struct cma_source *source)
{
	if (cma_addr_is_ib(src))
		return cma_source_by_gid(id, &src->ib, source);
	return cma_claim_find_ip(id, src, source);
}

static bool cma_default_afonly(struct cma_id *id, const union cma_addr *src)
{
#if IS_ENABLED(CONFIG_IPV6)
	if (src->sa.sa_family == AF_INET6)
		return cma_id_net(id)->ipv6.sysctl.bindv6only;
#endif
	return src->sa.sa_family == AF_INET;
}

/* Claims a ps port and attaches to @source, if any, which it consumes. All or nothing. */
int cma_claim_source(struct cma_id *id, const union cma_addr *src, const union cma_addr *dst,
		     struct cma_source *source)
{
	int err;

	if (!cma_test(id, CMA_F_AFONLY_SET))
		assign_bit(CMA_F_AFONLY, &id->flags, cma_default_afonly(id, src));
	err = cma_ps_claim(id, src, dst);
	if (!source)
		return err;
	if (err) {
		cma_source_put(source);
		return err;
	}
	err = cma_attach(id, source);
	if (err) {
		cma_ps_release(id);
		memset(cma_src(id), 0, sizeof(*src));
		memset(cma_dst(id), 0, sizeof(*dst));
		return err;
	}
	clear_bit(CMA_F_PERSIST, &id->flags);
	return 0;
}

/*
 * A rule cannot know whether an id will listen. Programs bind port 0 to choose their source,
 * or to learn an address's device, and they count on getting that device.
 */
static bool cma_claim_persists(struct cma_id *id, const union cma_addr *src)
{
	return cma_test(id, CMA_F_PERSIST) &&
	       (cma_test(id, CMA_F_PERSIST_SET) || cma_addr_ps_port(src));
}

/* Refuses an address that no wait would make ours. */
static int cma_claim_check_possible(struct cma_id *id, const union cma_addr *src)
{
	struct net_device *ndev;
	union cma_addr ip;

	cma_addr_to_ip(src, &ip);
	if (ip.sa.sa_family == AF_INET6 ? ipv6_addr_is_multicast(&ip.in6.sin6_addr) :
	    ipv4_is_multicast(ip.in.sin_addr.s_addr) || ipv4_is_lbcast(ip.in.sin_addr.s_addr))
		return cma_explain(id, RDMA_CM_R_ADDR_NOT_LOCAL, -EADDRNOTAVAIL, .src = src);
	if (!cma_addr_needs_scope(src))
		return 0;
	if (!src->in6.sin6_scope_id)
		return cma_explain(id, RDMA_CM_R_NO_SCOPE, -EINVAL, .src = src);
	ndev = dev_get_by_index(cma_id_net(id), src->in6.sin6_scope_id);
	dev_put(ndev);
	return ndev ? 0 : cma_explain(id, RDMA_CM_R_NO_SCOPE, -ENODEV, .src = src);
}

/* Takes the ps port alone, whether or not the address is here. */
static int cma_claim_persistent(struct cma_id *id, const union cma_addr *src,
				const union cma_addr *dst)
{
	int err = cma_claim_check_possible(id, src);

	if (err)
		return err;
	err = cma_restriction_follow_name(id);
	if (err)
		return cma_explain(id, err == -ENOMEM ? RDMA_CM_R_NO_MEMORY :
						       RDMA_CM_R_DEVICE_REMOVED, err);
	return cma_claim_source(id, src, dst, NULL);
}

/* @dst, if known, lets the id share an ephemeral ps port. A failure changes nothing. */
int cma_claim_addr(struct cma_id *id, const union cma_addr *src, const union cma_addr *dst)
{
	union cma_addr no_dst = { .sa.sa_family = src->sa.sa_family };
	struct cma_source source;
	int err;

	/*
	 * Programs bind to learn whether an address is an RDMA one, so a mapped address
	 * stays unbindable except as the source for a mapped destination.
	 */
	if (cma_addr_is_mapped(src) && !(dst && cma_addr_is_mapped(dst)))
		return cma_explain(id, RDMA_CM_R_ADDR_NOT_LOCAL, -EADDRNOTAVAIL, .src = src);
	if (!dst && cma_claim_persists(id, src))
		return cma_claim_persistent(id, src, &no_dst);
	if (!dst)
		dst = &no_dst;

	if (!cma_addr_is_deviceless(src)) {
		err = cma_claim_find(id, src, &source);
		return err ? err : cma_claim_source(id, src, dst, &source);
	}
	err = cma_claim_source(id, src, dst, NULL);
	if (!err)
		clear_bit(CMA_F_PERSIST, &id->flags);
	return err;
}

/*
 * For a bound id that turns out to be no listener: if it was bound to persist, it gets the
 * device that a plain bind would have given it, or that bind's error.
 */
int cma_claim_device(struct cma_id *id)
{
	struct cma_source source;
	int err = 0;

	lockdep_assert_held(&id->lock);

	if (cma_is_floating(id)) {
		err = cma_claim_find(id, cma_src(id), &source);
		if (!err)
			err = cma_attach(id, &source);
	}
	if (!err)
		clear_bit(CMA_F_PERSIST, &id->flags);
	return err;
}

/* For a ps port that we picked and the client may publish, so that it can never change. */
void cma_claim_settle(struct cma_id *id)
{
	const struct cma_proto_ops *proto = id->proto;
	struct cma_port *port;

	/* An id without a device may come to use any. */
	if (!proto && !cma_addr_is_ib(cma_src(id))) {
		rcu_read_lock();
		cma_for_each_port(port)
			if (port->proto->room && cma_may_use(id, port))
				proto = port->proto;
		rcu_read_unlock();
	}
	if (proto && proto->room)
		cma_ps_avoid_host(id, proto);
}

/* Once the id has its device: changes a ps port that nobody asked for, if TCP is using it. */
bool cma_claim_review(struct cma_id *id)
{
	return id->proto->room && cma_test(id, CMA_F_ANY_PS_PORT) &&
	       cma_ps_avoid_host(id, id->proto);
}

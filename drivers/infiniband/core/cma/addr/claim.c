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
	}
	return err;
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
	if (!dst)
		dst = &no_dst;
	if (cma_addr_is_deviceless(src))
		return cma_claim_source(id, src, dst, NULL);

	if (cma_addr_is_ib(src))
		err = cma_source_by_gid(id, &src->ib, &source);
	else
		err = cma_claim_find_ip(id, src, &source);
	return err ? err : cma_claim_source(id, src, dst, &source);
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

// SPDX-License-Identifier: GPL-2.0-only
/* Resolving an address. */
#include "addr/lookup.h"
#include "addr/portspace.h"
#include "base/id.h"
#include "base/sockaddr.h"
#include "bind.h"
#include "diag/counters.h"
#include "diag/explain.h"
#include "rule/apply.h"
#include "state.h"

static int cma_resolve_bind(struct cma_id *id, const struct sockaddr *src_addr,
			    const union cma_addr *dst)
{
	union cma_addr src = { .sa.sa_family = dst->sa.sa_family };
	int err;

	if (src_addr && src_addr->sa_family)
		cma_addr_copy(&src, src_addr);
	else if (dst->sa.sa_family == AF_INET6)
		src.in6.sin6_scope_id = dst->in6.sin6_scope_id;
	else if (cma_addr_is_ib(dst))
		src.ib.sib_pkey = dst->ib.sib_pkey;
	err = cma_bind(id, &src, src.sa.sa_family == dst->sa.sa_family ? dst : NULL);
	if (!err && !cma_addr_ps_port(&src))
		set_bit(CMA_F_ANY_PS_PORT, &id->flags);
	return err;
}

static int cma_resolve_addr(struct cma_id *id, const struct sockaddr *src,
			    const union cma_addr *dst, unsigned long timeout_ms)
{
	bool is_new = id->state == CMA_ID_IDLE;
	int err = is_new ? cma_resolve_bind(id, src, dst) : 0;

	if (!err)
		err = cma_check(id, CMA_IN_RESOLVE_ADDR);
	if (err)
		return err;
	if (cma_src(id)->sa.sa_family != dst->sa.sa_family)
		return cma_explain(id, RDMA_CM_R_BAD_ADDRESS, -EINVAL, .dst = dst);
	if (!is_new && cma_rules_resolve(id, cma_src(id), dst))
		return cma_explain(id, RDMA_CM_R_NO_MEMORY, -ENOMEM);

	cma_step_begin(id);
	cma_ps_set_addr(id, cma_dst(id), dst);
	err = cma_addr_lookup_start(id, timeout_ms);
	if (err && err != -EINPROGRESS)
		return err;
	cma_apply(id, CMA_IN_RESOLVE_ADDR);
	if (!err)
		cma_post_from_call(id, CMA_W_LOOKUP);
	return 0;
}

/**
 * rdma_resolve_addr() - find the device and the link address that lead to a peer
 * @cm_id: a new or a bound id
 * @src_addr: what to bind a new id to first; NULL for the wildcard
 * @dst_addr: the peer
 * @timeout_ms: how long to keep asking for its link address
 *
 * Return: 0, and ADDR_RESOLVED or ADDR_ERROR follows; or an error from binding or
 * routing, with no event. After either kind of failure a bound id may try again.
 */
int rdma_resolve_addr(struct rdma_cm_id *cm_id, struct sockaddr *src_addr,
		      const struct sockaddr *dst_addr, unsigned long timeout_ms)
{
	struct cma_id *id = to_cma_id(cm_id);
	union cma_addr dst;
	int err;

	cma_addr_copy(&dst, dst_addr);
	cma_id_get(id);
	mutex_lock(&id->lock);
	err = cma_resolve_addr(id, src_addr, &dst, timeout_ms);
	mutex_unlock(&id->lock);
	cma_id_put(id);
	return err;
}
EXPORT_SYMBOL(rdma_resolve_addr);

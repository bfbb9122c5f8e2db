// SPDX-License-Identifier: GPL-2.0-only
/* Binding an id. */
#include "addr/claim.h"
#include "base/id.h"
#include "base/sockaddr.h"
#include "bind.h"
#include "diag/explain.h"
#include "rule/apply.h"
#include "state.h"

/* @dst, if known, lets the id share an ephemeral ps port. */
int cma_bind(struct cma_id *id, const union cma_addr *src, const union cma_addr *dst)
{
	int err;

	if (!rdma_addr_size(&src->sa))
		return cma_explain(id, RDMA_CM_R_BAD_ADDRESS, -EAFNOSUPPORT);
	err = cma_check(id, CMA_IN_BIND);
	if (err)
		return err;

	err = dst ? cma_rules_resolve(id, src, dst) : cma_rules_bind(id, src);
	err = err ? cma_explain(id, RDMA_CM_R_NO_MEMORY, err) : cma_claim_addr(id, src, dst);
	if (err)
		cma_rules_undo(id);
	else
		cma_apply(id, CMA_IN_BIND);
	return err;
}

/* A bind that the client asks for, unlike the one that comes with a resolve. */
int cma_bind_explicit(struct cma_id *id, const union cma_addr *src)
{
	int err = cma_bind(id, src, NULL);

	if (!err && !cma_addr_ps_port(src))
		cma_claim_settle(id);
	return err;
}

/**
 * rdma_bind_addr() - give an id a local address and port
 * @cm_id: an id that has none yet
 * @addr: AF_INET, AF_INET6 or AF_IB; port 0 picks a free one
 *
 * An address other than the wildcard or loopback also gives the id its device.
 *
 * Return: 0; -EADDRNOTAVAIL if the address is not local, or the port conflicts
 * through a wildcard; -EADDRINUSE; -ENODEV if no RDMA port has the address; -EACCES
 * for a privileged port. After a failure the call may be repeated.
 */
int rdma_bind_addr(struct rdma_cm_id *cm_id, struct sockaddr *addr)
{
	struct cma_id *id = to_cma_id(cm_id);
	union cma_addr src;
	int err;

	cma_addr_copy(&src, addr);
	mutex_lock(&id->lock);
	err = cma_bind_explicit(id, &src);
	mutex_unlock(&id->lock);
	return err;
}
EXPORT_SYMBOL(rdma_bind_addr);

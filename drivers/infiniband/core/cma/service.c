// SPDX-License-Identifier: GPL-2.0-only
/* Resolving a service record, on the kernels that have them. */
#include "addr/claim.h"
#include "base/id.h"
#include "base/link.h"
#include "diag/explain.h"
#include "state.h"

/**
 * rdma_resolve_ib_service() - find the destination by a service's ID or name
 * @cm_id: an id that is bound to an InfiniBand port
 * @ibs: what to look for
 *
 * After ADDRINFO_RESOLVED the records are in the id's route, the first is its
 * destination, and rdma_resolve_route() comes next. ADDRINFO_ERROR leaves it bound.
 *
 * Return: 0, and one of those events follows; or an error.
 */
int rdma_resolve_ib_service(struct rdma_cm_id *cm_id, struct rdma_ucm_ib_service *ibs)
{
	struct cma_id *id = to_cma_id(cm_id);
	int err;

	cma_id_get(id);
	mutex_lock(&id->lock);
	err = cma_check(id, CMA_IN_RESOLVE_SERVICE);
	if (!err)
		err = cma_claim_device(id);
	if (!err && !id->port)
		err = -EINVAL;
	else if (!err && !id->port->link->resolve_service)
		err = cma_explain(id, RDMA_CM_R_PATH_QUERY, -EOPNOTSUPP);
	else if (!err)
		err = id->port->link->resolve_service(id, ibs);
	if (!err)
		cma_apply(id, CMA_IN_RESOLVE_SERVICE);
	mutex_unlock(&id->lock);
	cma_id_put(id);
	return err;
}
EXPORT_SYMBOL(rdma_resolve_ib_service);

// SPDX-License-Identifier: GPL-2.0-only
/* Finding a destination by the service record that it has registered with the SA. */
#include "addr/portspace.h"
#include "base/id.h"
#include "base/lookup.h"
#include "base/owner.h"
#include "base/sockaddr.h"
#include "diag/explain.h"
#include "link/ib_service.h"
#include "link/sa.h"

#define CMA_SERVICE_TIMEOUT_MS	2000

struct cma_service_query {
	struct cma_lookup base;
	refcount_t refs;		/* the id's, and the callback's */
	spinlock_t lock;		/* protects the rest */
	struct cma_id *id;		/* NULL once it has lost interest */
	struct ib_sa_query *sa;
	int sa_id;
	int status;
	struct sa_service_rec *recs;
	unsigned int count;
};

static void cma_service_put(struct cma_service_query *query)
{
	if (!refcount_dec_and_test(&query->refs))
		return;
	kfree(query->recs);
	kfree(query);
}

static void cma_service_answer(int status, struct sa_service_rec *recs, unsigned int count,
			       void *context)
{
	struct cma_service_query *query = context;

	if (!status && !count)
		status = -ENOENT;
	if (!status) {
		query->recs = kmemdup_array(recs, count, sizeof(*recs), GFP_KERNEL);
		query->count = count;
		status = query->recs ? 0 : -ENOMEM;
	}
	spin_lock(&query->lock);
	query->status = status;
	if (query->id)
		cma_post(query->id, CMA_W_LOOKUP);
	spin_unlock(&query->lock);
	cma_service_put(query);
}

/* The first record becomes the destination. */
static void cma_service_take(struct cma_id *id, struct cma_service_query *query)
{
	const struct sa_service_rec *first = query->recs;
	union cma_addr dst = {
		.ib.sib_family = AF_IB,
		.ib.sib_pkey = first->pkey,
		.ib.sib_sid = first->id,
		.ib.sib_sid_mask = cpu_to_be64(U64_MAX),
	};

	memcpy(&dst.ib.sib_addr, first->gid, sizeof(first->gid));
	cma_ps_set_addr(id, cma_dst(id), &dst);
	rdma_addr_set_dgid(cma_link_addr(id), (union ib_gid *)&dst.ib.sib_addr);
	ib_addr_set_pkey(cma_link_addr(id), be16_to_cpu(first->pkey));
	id->pub.route.num_service_recs = query->count;
	id->pub.route.service_recs = query->recs;
	query->recs = NULL;
}

static int cma_service_poll(struct cma_lookup *lookup)
{
	struct cma_service_query *query = container_of(lookup, struct cma_service_query, base);
	int err;

	spin_lock(&query->lock);
	err = query->status;
	spin_unlock(&query->lock);
	if (!err)
		cma_service_take(lookup->id, query);
	else if (err != -EINPROGRESS)
		cma_explain(lookup->id, RDMA_CM_R_PATH_QUERY, err);
	return err;
}

static void cma_service_cancel(struct cma_lookup *lookup)
{
	struct cma_service_query *query = container_of(lookup, struct cma_service_query, base);

	spin_lock(&query->lock);
	query->id = NULL;
	if (query->status == -EINPROGRESS)
		ib_sa_cancel_query(query->sa_id, query->sa);
	spin_unlock(&query->lock);
	cma_service_put(query);
}

static const struct cma_lookup_ops cma_service_lookup_ops = {
	.poll = cma_service_poll,
	.free = cma_service_cancel,
};

int cma_ib_resolve_service(struct cma_id *id, const struct rdma_ucm_ib_service *service)
{
	struct sa_service_rec rec = { .id = cpu_to_be64(service->service_id) };
	struct cma_service_query *query;
	ib_sa_comp_mask mask = 0;
	int ret;

	if (service->flags & RDMA_USER_CM_IB_SERVICE_FLAG_ID)
		mask |= IB_SA_SERVICE_REC_SERVICE_ID;
	if (service->flags & RDMA_USER_CM_IB_SERVICE_FLAG_NAME) {
		mask |= IB_SA_SERVICE_REC_SERVICE_NAME;
		strscpy(rec.name, service->service_name, sizeof(rec.name));
	}

	query = kzalloc(sizeof(*query), cma_gfp(&id->owner));
	if (!query)
		return cma_explain(id, RDMA_CM_R_NO_MEMORY, -ENOMEM);
	refcount_set(&query->refs, 2);
	spin_lock_init(&query->lock);
	query->id = id;
	query->status = -EINPROGRESS;
	ret = ib_sa_service_rec_get(&cma_sa_client, id->pub.device, id->pub.port_num, &rec, mask,
				    CMA_SERVICE_TIMEOUT_MS, GFP_KERNEL, cma_service_answer, query,
				    &query->sa);
	if (ret < 0) {
		kfree(query);
		return cma_explain(id, RDMA_CM_R_PATH_QUERY, ret);
	}
	query->sa_id = ret;
	cma_lookup_begin(&query->base, &cma_service_lookup_ops, id);
	return 0;
}

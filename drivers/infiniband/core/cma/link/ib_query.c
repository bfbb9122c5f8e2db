// SPDX-License-Identifier: GPL-2.0-only
/*
 * Path queries to the subnet administrator. Ids that ask the same question while it
 * is open share one query. An answer is never kept for a later asker, so it cannot
 * go stale.
 */
#include <linux/hashtable.h>
#include <linux/jhash.h>

#include "base/id.h"
#include "base/owner.h"
#include "base/sockaddr.h"
#include "diag/counters.h"
#include "link/common.h"
#include "link/ib_query.h"
#include "link/sa.h"

/* Protects the table, and each query's waiters and status. */
static DEFINE_SPINLOCK(cma_path_lock);
static DEFINE_HASHTABLE(cma_path_queries, 8);

static void cma_path_query_put(struct cma_path_query *query)
{
	if (refcount_dec_and_test(&query->refs))
		kfree(query);
}

static void cma_path_answer(int status, struct sa_path_rec *recs, cma_sa_count count, void *context)
{
	struct cma_path_query *query = context;
	struct cma_path_waiter *waiter;
	unsigned long flags;

	spin_lock_irqsave(&cma_path_lock, flags);
	hash_del(&query->node);
	query->status = status;
	if (!status) {
		query->count = min_t(unsigned int, count, CMA_PATH_RECORDS);
		memcpy(query->recs, recs, query->count * sizeof(*recs));
	}
	list_for_each_entry(waiter, &query->waiters, node)
		cma_post(waiter->id, CMA_W_LOOKUP);
	spin_unlock_irqrestore(&cma_path_lock, flags);
	cma_path_query_put(query);
}

static void cma_path_question(struct cma_id *id, struct cma_path_key *key)
{
	const union cma_addr *src = cma_src(id);
	struct sa_path_rec *rec = &key->rec;

	memset(key, 0, sizeof(*key));
	key->port = id->port;
	key->mask = IB_SA_PATH_REC_SERVICE_ID | IB_SA_PATH_REC_SGID | IB_SA_PATH_REC_DGID |
		    IB_SA_PATH_REC_PKEY | IB_SA_PATH_REC_REVERSIBLE | IB_SA_PATH_REC_NUMB_PATH;
	rec->rec_type = rdma_cap_opa_ah(id->pub.device, id->pub.port_num) ? SA_PATH_REC_TYPE_OPA :
									    SA_PATH_REC_TYPE_IB;
	rec->service_id = cma_addr_sid(cma_dst(id), id->pub.ps);
	cma_link_addr_gids(id, &rec->sgid, &rec->dgid);
	rec->pkey = cpu_to_be16(ib_addr_get_pkey(cma_link_addr(id)));
	rec->reversible = 1;
	rec->numb_path = 1;

	if (src->sa.sa_family == AF_INET || cma_addr_is_mapped(src)) {
		key->mask |= IB_SA_PATH_REC_QOS_CLASS;
		rec->qos_class = cpu_to_be16(id->tos);
	} else {
		key->mask |= IB_SA_PATH_REC_TRAFFIC_CLASS;
		rec->traffic_class = ip6_tclass(cma_addr_is_ib(src) ? src->ib.sib_flowinfo :
								      src->in6.sin6_flowinfo);
	}
}

/* Joins an open query, or else opens @fresh. */
static void cma_path_join(struct cma_path_waiter *waiter, struct cma_path_query *fresh,
			  ktime_t not_before)
{
	u32 hash = jhash(&fresh->key, sizeof(fresh->key), 0);
	struct cma_path_query *query;

	spin_lock_irq(&cma_path_lock);
	hash_for_each_possible(cma_path_queries, query, node, hash)
		if (query->sent >= not_before &&
		    !memcmp(&query->key, &fresh->key, sizeof(query->key)))
			break;
	if (!query) {
		query = fresh;
		hash_add(cma_path_queries, &query->node, hash);
	}
	refcount_inc(&query->refs);
	list_add_tail(&waiter->node, &query->waiters);
	spin_unlock_irq(&cma_path_lock);
	waiter->query = query;
	waiter->shares = query != fresh;
}

/* The last waiter to leave cancels the query. */
void cma_path_leave(struct cma_path_waiter *waiter)
{
	struct cma_path_query *query = waiter->query;

	if (!query)
		return;
	waiter->query = NULL;
	spin_lock_irq(&cma_path_lock);
	list_del(&waiter->node);
	if (list_empty(&query->waiters) && query->status == -EINPROGRESS) {
		hash_del(&query->node);
		ib_sa_cancel_query(query->sa_id, query->sa);
	}
	spin_unlock_irq(&cma_path_lock);
	cma_path_query_put(query);
}

/*
 * Has @waiter join an open query that was sent at @not_before or later, or else send one.
 * The answer raises CMA_W_LOOKUP on @id.
 */
int cma_path_ask(struct cma_path_waiter *waiter, struct cma_id *id, unsigned long timeout_ms,
		 ktime_t not_before)
{
	struct cma_path_query *query = cma_alloc_for(&id->owner, sizeof(*query));
	struct sa_path_rec rec;
	int ret;

	if (!query)
		return -ENOMEM;
	memset(query, 0, sizeof(*query));
	cma_path_question(id, &query->key);
	INIT_LIST_HEAD(&query->waiters);
	refcount_set(&query->refs, 1);
	query->sent = ktime_get();
	query->status = -EINPROGRESS;
	waiter->id = id;
	cma_path_join(waiter, query, not_before);
	if (waiter->shares) {
		kfree(query);
		return 0;
	}

	/* We remain a waiter, so nobody cancels the query before it is sent. */
	cma_count(cma_id_net(id), RDMA_CM_C_PATH_QUERIES);
	rec = query->key.rec;
	ret = ib_sa_path_rec_get(&cma_sa_client, id->pub.device, id->pub.port_num, &rec,
				 query->key.mask, timeout_ms, GFP_KERNEL, cma_path_answer, query,
				 &query->sa);
	if (ret >= 0) {
		query->sa_id = ret;
		return 0;
	}
	cma_path_answer(ret, NULL, 0, query);
	cma_path_leave(waiter);
	return ret;
}

/* -EINPROGRESS, or the query's outcome; after 0 its records can be read. */
int cma_path_status(const struct cma_path_waiter *waiter)
{
	int status;

	spin_lock_irq(&cma_path_lock);
	status = waiter->query->status;
	spin_unlock_irq(&cma_path_lock);
	return status;
}

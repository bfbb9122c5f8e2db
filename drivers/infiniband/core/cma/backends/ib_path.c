// SPDX-License-Identifier: GPL-2.0-only
/*
 * Path queries to the subnet administrator. Ids that ask the same question while it
 * is open share one query. An answer is never kept for a later asker, so it cannot
 * go stale.
 */
#include <linux/hashtable.h>
#include <linux/jhash.h>

#include "backends.h"

#define CMA_PATH_RECORDS	3

/* Joins and service queries use it too. */
struct ib_sa_client cma_sa_client;

/* Compared as bytes, so always zeroed first. */
struct cma_path_key {
	struct cma_port *port;
	ib_sa_comp_mask mask;
	struct sa_path_rec rec;
};

struct cma_path_query {
	struct cma_path_key key;
	struct hlist_node node;		/* while others may join */
	struct list_head waiters;
	refcount_t refs;		/* each waiter's, and the callback's */
	struct ib_sa_query *sa;
	int sa_id;
	int status;			/* -EINPROGRESS until answered */
	unsigned int count;
	struct sa_path_rec recs[CMA_PATH_RECORDS];
};

struct cma_path_waiter {
	struct cma_id *id;
	struct cma_path_query *query;
	struct list_head node;
	bool shares;			/* another id's timeout rules the query */
};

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
		cma_post(waiter->id, CMA_W_PROGRESS);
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
	rec->service_id = rdma_get_service_id(&id->pub, &cma_dst(id)->sa);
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
static void cma_path_join(struct cma_path_waiter *waiter, struct cma_path_query *fresh)
{
	u32 hash = jhash(&fresh->key, sizeof(fresh->key), 0);
	struct cma_path_query *query;

	spin_lock_irq(&cma_path_lock);
	hash_for_each_possible(cma_path_queries, query, node, hash)
		if (!memcmp(&query->key, &fresh->key, sizeof(query->key)))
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

static void cma_path_leave(struct cma_path_waiter *waiter)
{
	struct cma_path_query *query = waiter->query;

	spin_lock_irq(&cma_path_lock);
	list_del(&waiter->node);
	if (list_empty(&query->waiters) && query->status == -EINPROGRESS) {
		hash_del(&query->node);
		ib_sa_cancel_query(query->sa_id, query->sa);
	}
	spin_unlock_irq(&cma_path_lock);
	cma_path_query_put(query);
}

/* Returns -EINPROGRESS with @waiter on a query, or an error. */
static int cma_path_ask(struct cma_path_waiter *waiter, unsigned long timeout_ms)
{
	struct cma_path_query *query = kzalloc(sizeof(*query), GFP_KERNEL);
	struct cma_id *id = waiter->id;
	struct sa_path_rec rec;
	int ret;

	if (!query)
		return -ENOMEM;
	cma_path_question(id, &query->key);
	INIT_LIST_HEAD(&query->waiters);
	refcount_set(&query->refs, 1);
	query->status = -EINPROGRESS;
	cma_path_join(waiter, query);
	if (waiter->shares) {
		kfree(query);
		cma_count(cma_id_net(id), RDMA_CM_C_PATHS_SHARED);
		return -EINPROGRESS;
	}

	/* We remain a waiter, so nobody cancels the query before it is sent. */
	cma_count(cma_id_net(id), RDMA_CM_C_PATH_QUERIES);
	rec = query->key.rec;
	ret = ib_sa_path_rec_get(&cma_sa_client, id->pub.device, id->pub.port_num, &rec,
				 query->key.mask, timeout_ms, GFP_KERNEL, cma_path_answer, query,
				 &query->sa);
	if (ret >= 0) {
		query->sa_id = ret;
		return -EINPROGRESS;
	}
	cma_path_answer(ret, NULL, 0, query);
	cma_path_leave(waiter);
	return ret;
}

static int cma_path_finish(struct cma_id *id, int err)
{
	kfree(id->query);
	id->query = NULL;
	cma_deadline_clear(id);
	if (!err || err == -ECANCELED)
		return err;
	return cma_fail(id, err == -ENOMEM ? RDMA_CM_R_NO_MEMORY : RDMA_CM_R_PATH_QUERY, err);
}

int cma_ib_resolve_route(struct cma_id *id, unsigned long timeout_ms)
{
	struct cma_path_waiter *waiter = kzalloc(sizeof(*waiter), GFP_KERNEL);
	int err = -ENOMEM;

	id->query = waiter;
	if (waiter) {
		waiter->id = id;
		err = cma_path_ask(waiter, timeout_ms);
	}
	if (err != -EINPROGRESS)
		return cma_path_finish(id, err);
	if (waiter->shares)
		cma_deadline_set(id, min_t(unsigned long, timeout_ms, INT_MAX));
	return err;
}

void cma_ib_cancel_route(struct cma_id *id)
{
	cma_path_leave(id->query);
	cma_path_finish(id, -ECANCELED);
}

/* A path for the handshake, and perhaps one for the data of each direction. */
static int cma_path_take(struct cma_id *id, const struct cma_path_query *query)
{
	const struct sa_path_rec *rec, *primary = NULL, *inbound = NULL, *outbound = NULL;

	for (rec = query->recs; rec < query->recs + query->count; rec++) {
		if (!rec->flags || (rec->flags & IB_PATH_GMP))
			primary = rec;
		else if (rec->flags & IB_PATH_INBOUND)
			inbound = rec;
		else if (rec->flags & IB_PATH_OUTBOUND)
			outbound = rec;
		else
			return -EINVAL;
	}
	if (!primary)
		return -EINVAL;
	return cma_path_store_directed(id, inbound, outbound) ?: cma_path_store(id, primary, NULL);
}

int cma_ib_route_result(struct cma_id *id)
{
	struct cma_path_waiter *waiter = id->query;
	bool expired = cma_deadline_passed(id);
	u32 left = cma_deadline_left(id);
	int err;

	spin_lock_irq(&cma_path_lock);
	err = waiter->query->status;
	spin_unlock_irq(&cma_path_lock);
	if (err == -EINPROGRESS && !expired)
		return err;

	if (err == -EINPROGRESS)
		err = -ETIMEDOUT;
	else if (!err)
		err = cma_path_take(id, waiter->query);
	cma_path_leave(waiter);

	/* The query's time was another id's; ours is not up yet. */
	if (err == -ETIMEDOUT && waiter->shares && left) {
		err = cma_path_ask(waiter, left);
		if (err == -EINPROGRESS)
			return err;
	}
	return cma_path_finish(id, err);
}

int __init cma_sa_init(void)
{
	ib_sa_register_client(&cma_sa_client);
	return 0;
}

/* Waits for the callbacks of cancelled queries. */
void cma_sa_exit(void)
{
	ib_sa_unregister_client(&cma_sa_client);
}

// SPDX-License-Identifier: GPL-2.0-only
/* Listening. */
#include "addr/portspace.h"
#include "base/id.h"
#include "base/sockaddr.h"
#include "bind.h"
#include "child.h"
#include "diag/explain.h"
#include "event.h"
#include "listen/listener.h"
#include "listen/table.h"
#include "rule/apply.h"
#include "state.h"

static const struct cma_listener_ops cma_listener_ops = {
	.wake = cma_wake,
	.notify = cma_wake_for_news,
	.serve = cma_child_serve,
};

static struct cma_listener *cma_listen_prepare(struct cma_id *id, int backlog)
{
	const union cma_addr any = { .in.sin_family = AF_INET };
	struct cma_listener *listener;
	int err = 0;

	if (id->state == CMA_ID_IDLE)
		err = cma_bind_explicit(id, &any);
	if (!err)
		err = cma_check(id, CMA_IN_LISTEN);
	if (!err)
		err = cma_ps_make_exclusive(id);
	if (!err && cma_rules_listen(id))
		err = cma_explain(id, RDMA_CM_R_NO_MEMORY, -ENOMEM);
	if (err)
		return ERR_PTR(err);

	listener = cma_listener_create(id, &cma_listener_ops);
	if (IS_ERR(listener))
		return listener;
	/* A request may come as soon as a lower id listens, so the state goes first. */
	id->backlog = max(backlog, 0);
	cma_apply(id, CMA_IN_LISTEN);
	return listener;
}

/**
 * rdma_listen() - take connection requests
 * @cm_id: a bound id; a new one is bound to 0.0.0.0 and a free ps port
 * @backlog: for the IW CM; 0 is its default
 *
 * Each request arrives as CONNECT_REQUEST on a new id, one at a time. An id with no device
 * listens on all, present and future, and hears nothing of their removal.
 *
 * Return: 0, or an error that leaves the id bound.
 */
int rdma_listen(struct rdma_cm_id *cm_id, int backlog)
{
	struct cma_id *id = to_cma_id(cm_id);
	struct cma_listener *listener;
	int err;

	mutex_lock(&id->lock);
	listener = cma_listen_prepare(id, backlog);
	mutex_unlock(&id->lock);
	if (IS_ERR(listener))
		return PTR_ERR(listener);

	/* Our reference on the listener also keeps the id. */
	err = cma_listener_start(listener);
	if (err) {
		cma_listener_stop(id);
		mutex_lock(&id->lock);
		cma_apply(id, CMA_IN_LISTEN_FAILED);
		mutex_unlock(&id->lock);
	}
	cma_listener_put(listener);
	return err;
}
EXPORT_SYMBOL(rdma_listen);

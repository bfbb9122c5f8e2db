/* SPDX-License-Identifier: GPL-2.0-only */
/* An incoming request, and the checks on it. */
#ifndef CMA_LISTEN_VET_H
#define CMA_LISTEN_VET_H

#include "base/link.h"
#include "base/sockaddr.h"
#include "conn/conn.h"
#include "diag/why.h"
#include "listen/listener.h"

struct cma_request {
	struct cma_arrival at;
	struct net_device *ndev;	/* the one that it came by, if any */
	struct net *net;		/* set by the core */
	struct cma_listener *listener;	/* if the protocol knows it; else found by @sid */
	__be64 sid;
	enum ib_qp_type qp_type;
	union cma_addr remote;
	const struct sa_path_rec *path;
	const struct sa_path_rec *alt_path;
	int header_err;			/* -EINVAL: suits nobody; else no IP listener */
	struct cma_news news;

	void *lower;
	u32 request_repeat_ms;		/* as in struct cma_conn */
	u32 accept_repeat_ms;
	/* Points the callbacks of conn->lower at @conn. */
	void (*adopt)(struct cma_conn *conn);
	/* For a request with a path: refuses it, and tells the peer the MTU that we take. */
	void (*refuse_mtu)(void *lower, enum ib_mtu mtu);
};

bool cma_request_is_loopback(const struct cma_request *req);
struct cma_why cma_request_facts(const struct cma_request *req);
int cma_refuse(struct cma_id *listener, const struct cma_request *req, enum rdma_cm_reason reason,
	       u32 value, const struct net_device *other);
int cma_refuse_hidden(struct cma_id *listener, const struct cma_request *req);
int cma_refuse_misdirected(struct cma_id *listener, const struct cma_request *req,
			   enum rdma_cm_reason otherwise);
int cma_request_vet(struct cma_id *listener, const struct cma_request *req);
enum ib_mtu cma_request_mtu_limit(const struct cma_request *req);
void cma_request_note_mtu(struct cma_id *listener, const struct cma_request *req, int status);
struct cma_listener *cma_request_listener(const struct cma_request *req);

#endif /* CMA_LISTEN_VET_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* An incoming request, as a protocol hands it to the core. */
#ifndef CMA_LISTEN_REQUEST_H
#define CMA_LISTEN_REQUEST_H

#include "base/link.h"
#include "base/sockaddr.h"
#include "conn/conn.h"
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

int cma_request(struct cma_request *req);
void cma_request_missed(struct cma_request *req, enum rdma_cm_reason reason, int status);

#endif /* CMA_LISTEN_REQUEST_H */

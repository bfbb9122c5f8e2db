/* SPDX-License-Identifier: GPL-2.0-only */
/* Turning a connection's news into events for the client. */
#ifndef CMA_NEWS_H
#define CMA_NEWS_H

#include "base/id.h"
#include "conn/conn.h"

void cma_news_to_event(const struct cma_conn *conn, const struct cma_news *news,
		       struct rdma_cm_event *event);
void cma_conn_progress(struct cma_id *id);

#endif /* CMA_NEWS_H */

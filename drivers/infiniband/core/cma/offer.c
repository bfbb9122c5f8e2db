// SPDX-License-Identifier: GPL-2.0-only
/* What both ends do before they speak. */
#include "base/ends.h"
#include "base/id.h"
#include "base/proto.h"
#include "conn/conn.h"
#include "conn/keepalive.h"
#include "diag/explain.h"
#include "offer.h"

/* Records and returns -EINVAL if @len bytes of private data do not fit. */
int cma_check_data(struct cma_id *id, size_t len, size_t room)
{
	return len > room ? cma_explain(id, RDMA_CM_R_DATA_TOO_LONG, -EINVAL, .value = room) : 0;
}

int cma_offer_prepare(struct cma_id *id, const struct rdma_conn_param *param)
{
	if (!id->pub.qp) {
		WRITE_ONCE(id->view.qp_num, param->qp_num);
		id->srq = param->srq;
	}
	/* Keepalive's memory is taken now, while a lack of it can still be reported. */
	return cma_watch_prepare(&id->conn->watch, id, id->keepalive);
}

void cma_offer_fill(struct cma_offer *offer, struct cma_id *id, const struct rdma_conn_param *param,
		    const struct rdma_ucm_ece *ece)
{
	offer->param = param;
	offer->ends = cma_id_ends(id);
	offer->route = &id->pub.route;
	offer->ece = ece ? *ece : (struct rdma_ucm_ece){};
	offer->qp_type = id->pub.qp_type;
	offer->qp_num = id->view.qp_num;
	offer->qkey = READ_ONCE(id->qkey);
	offer->psn = id->psn;
	offer->timeout_ms = id->connect_timeout;
	offer->tos = cma_test(id, CMA_F_TOS_SET) ? id->tos : -1;
	offer->srq = id->srq;
}

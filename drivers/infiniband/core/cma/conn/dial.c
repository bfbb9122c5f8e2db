// SPDX-License-Identifier: GPL-2.0-only
/* What the active side keeps until it is answered, so that it can ask again. */
#include "conn/dial.h"
#include "diag/explain.h"

int cma_dial_begin(struct cma_id *id, const struct rdma_conn_param *param,
		   const struct rdma_ucm_ece *ece)
{
	struct cma_dial *dial = kmalloc(sizeof(*dial), cma_gfp(&id->owner));

	lockdep_assert_held(&id->lock);
	if (!dial)
		return cma_explain(id, RDMA_CM_R_NO_MEMORY, -ENOMEM);
	dial->param = *param;
	dial->param.private_data = NULL;
	if (param->private_data && param->private_data_len <= sizeof(dial->data))
		dial->param.private_data =
			memcpy(dial->data, param->private_data, param->private_data_len);
	dial->ece = ece ? *ece : (struct rdma_ucm_ece){};
	dial->pause = (struct cma_deadline){};
	dial->redials = 0;
	cma_doubt_init(&dial->doubt, id);
	cma_doubt_start(&dial->doubt);
	id->conn->dial = dial;
	return 0;
}

void cma_dial_end(struct cma_conn *conn)
{
	struct cma_dial *dial = conn->dial;

	if (!dial)
		return;
	conn->dial = NULL;
	cma_doubt_stop(&dial->doubt);
	cma_deadline_clear(&dial->pause);
	kfree(dial);
}

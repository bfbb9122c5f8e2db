// SPDX-License-Identifier: GPL-2.0-only
/* The Q_Key of a UD id. */
#include "addr/qkey.h"
#include "base/id.h"
#include "base/link.h"
#include "diag/explain.h"

/* Sets the Q_Key of the id's port space. Does not sleep. */
int cma_qkey_default(struct cma_id *id)
{
	const struct cma_link_ops *link = id->port->link;
	u32 qkey = RDMA_UDP_QKEY;
	int err = 0;

	if (id->pub.ps == RDMA_PS_IPOIB)
		err = link->ipoib_qkey ? link->ipoib_qkey(id, &qkey) : -EINVAL;
	else if (id->pub.ps != RDMA_PS_UDP && id->pub.ps != RDMA_PS_IB)
		return 0;
	if (!err)
		WRITE_ONCE(id->qkey, qkey);
	return err;
}

/* A QP has a single Q_Key, so one that differs from the id's earlier one is refused. */
int cma_qkey_set(struct cma_id *id, u32 qkey)
{
	u32 old = READ_ONCE(id->qkey);

	if (!qkey || (old && old != qkey))
		return cma_explain(id, RDMA_CM_R_QKEY_MISMATCH, -EINVAL);
	WRITE_ONCE(id->qkey, qkey);
	return 0;
}

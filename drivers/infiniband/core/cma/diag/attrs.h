/* SPDX-License-Identifier: GPL-2.0-only */
/* Ids, reports and peers as netlink attributes. Each call returns non-zero if the skb is full. */
#ifndef CMA_DIAG_ATTRS_H
#define CMA_DIAG_ATTRS_H

#include <net/netlink.h>

#include "base/id.h"
#include "diag/peers.h"
#include "diag/report.h"

/* Who is asking, and so what may be shown. */
struct cma_reader {
	struct user_namespace *user_ns;
	kuid_t uid;
	bool privileged;
};

bool cma_may_see(const struct cma_reader *reader, kuid_t uid);
int cma_put_u64(struct sk_buff *skb, int type, u64 value);
int cma_put_id(struct sk_buff *skb, struct cma_id *id, const struct cma_reader *reader);
int cma_put_change(struct sk_buff *skb, struct cma_id *id, enum rdma_cm_id_state old,
		   enum rdma_cm_reason reason);
int cma_put_report(struct sk_buff *skb, const struct cma_report *report,
		   const struct cma_reader *reader);
int cma_put_repeats(struct sk_buff *skb, const struct cma_report *report);
int cma_put_peer(struct sk_buff *skb, const struct cma_peer_row *peer);

#endif /* CMA_DIAG_ATTRS_H */

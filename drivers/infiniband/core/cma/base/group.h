/* SPDX-License-Identifier: GPL-2.0-only */
/* A multicast membership, as the core and the link that joins it share it. */
#ifndef CMA_BASE_GROUP_H
#define CMA_BASE_GROUP_H

#include "base/id.h"
#include "base/sockaddr.h"

/* It records what its join did, and leave undoes that. */
struct cma_group {
	struct cma_id *id;
	struct rb_node node;
	struct list_head ready_node;
	union cma_addr addr;
	void *context;
	u8 join_state;

	bool listed;			/* from the end of its join until its leave */
	bool join_due;			/* @rec is to be reported */
	int error_due;			/* to be reported after it */
	struct ib_sa_mcmember_rec rec;
	enum ib_gid_type gid_type;

	struct ib_sa_multicast *sa;
	int igmp_ifindex;
};

void cma_group_report(struct cma_group *group, int status, const struct ib_sa_mcmember_rec *rec);
void cma_group_set_listed(struct cma_group *group, bool listed);
struct cma_group *cma_group_next_due(struct cma_id *id, int *status,
				     struct ib_sa_mcmember_rec *rec);

#endif /* CMA_BASE_GROUP_H */

/* SPDX-License-Identifier: GPL-2.0-only */
/* An id's multicast memberships. */
#ifndef CMA_GROUP_H
#define CMA_GROUP_H

#include "base/group.h"
#include "base/id.h"
#include "base/sockaddr.h"

void cma_group_link(struct cma_group *group);
void cma_group_unlink(struct cma_group *group);
struct cma_group *cma_group_find(struct cma_id *id, const union cma_addr *addr);
void cma_group_free(struct cma_group *group);
void cma_group_leave_all(struct cma_id *id);

#endif /* CMA_GROUP_H */

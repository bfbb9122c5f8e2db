// SPDX-License-Identifier: GPL-2.0-only
/* An id's multicast memberships: a tree by address, in which equal ones go newest first. */
#include "base/account.h"
#include "base/group.h"
#include "base/id.h"
#include "base/link.h"
#include "base/sockaddr.h"
#include "group.h"

static struct cma_group *to_group(const struct rb_node *node)
{
	return rb_entry_safe(node, struct cma_group, node);
}

/* Byte for byte, as on stock. Both must come from cma_addr_copy(), which clears the rest. */
static int cma_group_compare(const void *addr, const struct rb_node *node)
{
	return memcmp(addr, &to_group(node)->addr, sizeof(union cma_addr));
}

static bool cma_group_before(struct rb_node *new, const struct rb_node *old)
{
	return cma_group_compare(&to_group(new)->addr, old) <= 0;
}

/* From here on the membership raises events. */
void cma_group_link(struct cma_group *group)
{
	struct cma_id *id = group->id;

	mutex_lock(&id->lock);
	rb_add(&group->node, &id->groups, cma_group_before);
	cma_group_set_listed(group, true);
	mutex_unlock(&id->lock);
}

/* The caller holds the handler lock, or the id is destroyed, so no event is being delivered. */
void cma_group_unlink(struct cma_group *group)
{
	struct cma_id *id = group->id;

	mutex_lock(&id->lock);
	rb_erase(&group->node, &id->groups);
	cma_group_set_listed(group, false);
	mutex_unlock(&id->lock);
}

/* The newest membership of @addr, or NULL. It lasts while the caller holds the handler lock. */
struct cma_group *cma_group_find(struct cma_id *id, const union cma_addr *addr)
{
	struct cma_group *group;

	mutex_lock(&id->lock);
	group = to_group(rb_find_first(addr, &id->groups, cma_group_compare));
	mutex_unlock(&id->lock);
	return group;
}

/* Leaves a group that is not linked. */
void cma_group_free(struct cma_group *group)
{
	struct cma_id *id = group->id;

	id->port->link->leave(group);
	cma_account_add(id->owner.account, CMA_USE_MEMBERSHIPS, -1);
	kfree(group);
}

/* For teardown, when nothing else changes the tree. */
void cma_group_leave_all(struct cma_id *id)
{
	struct cma_group *group;

	while ((group = to_group(id->groups.rb_node))) {
		cma_group_unlink(group);
		cma_group_free(group);
		cond_resched();
	}
}

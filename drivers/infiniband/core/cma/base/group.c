// SPDX-License-Identifier: GPL-2.0-only
/* The events that memberships have due, on their way from a link to the id's work item. */
#include "base/group.h"
#include "base/id.h"

/* Protects every id's list of memberships with an event due, and what is due on each. */
static DEFINE_SPINLOCK(cma_group_lock);

static void cma_group_wake(struct cma_group *group)
{
	lockdep_assert_held(&cma_group_lock);

	if (group->listed && (group->join_due || group->error_due) &&
	    list_empty(&group->ready_node)) {
		list_add_tail(&group->ready_node, &group->id->groups_ready);
		cma_post(group->id, CMA_W_MULTICAST);
	}
}

/* For links, in any context, until their leave has returned. */
void cma_group_report(struct cma_group *group, int status, const struct ib_sa_mcmember_rec *rec)
{
	unsigned long flags;

	spin_lock_irqsave(&cma_group_lock, flags);
	if (status) {
		group->error_due = status;
	} else {
		group->join_due = true;
		group->rec = *rec;
	}
	cma_group_wake(group);
	spin_unlock_irqrestore(&cma_group_lock, flags);
}

/* Only a listed membership raises events. */
void cma_group_set_listed(struct cma_group *group, bool listed)
{
	spin_lock_irq(&cma_group_lock);
	group->listed = listed;
	list_del_init(&group->ready_node);
	cma_group_wake(group);
	spin_unlock_irq(&cma_group_lock);
}

/* Takes the id's next event: returns its membership, or NULL if there is none. */
struct cma_group *cma_group_next_due(struct cma_id *id, int *status,
				     struct ib_sa_mcmember_rec *rec)
{
	struct cma_group *group;

	spin_lock_irq(&cma_group_lock);
	group = list_first_entry_or_null(&id->groups_ready, struct cma_group, ready_node);
	if (group) {
		*rec = group->rec;
		*status = group->join_due ? 0 : group->error_due;
		if (*status)
			group->error_due = 0;
		group->join_due = false;
		if (!group->error_due)
			list_del_init(&group->ready_node);
	}
	spin_unlock_irq(&cma_group_lock);
	return group;
}

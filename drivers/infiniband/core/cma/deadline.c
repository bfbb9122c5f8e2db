// SPDX-License-Identifier: GPL-2.0-only
/* The id's one deadline, for the path query or the handshake in progress. */
#include "core.h"

/* Beyond this the timer wheel is coarse, up to an eighth late, so aim short and look again. */
#define CMA_PRECISE_JIFFIES	63

static void cma_deadline_arm(struct cma_id *id, unsigned long left)
{
	mod_timer(&id->timer, jiffies + (left > CMA_PRECISE_JIFFIES ? left - left / 4 : left));
}

/* Raises CMA_W_PROGRESS until cma_deadline_passed() says so. 0 is no deadline. */
void cma_deadline_set(struct cma_id *id, u32 timeout_ms)
{
	unsigned long left;

	lockdep_assert_held(&id->lock);

	if (!timeout_ms)
		return;
	left = msecs_to_jiffies(timeout_ms) + 1;
	id->deadline = jiffies + left;
	set_bit(CMA_F_DEADLINE, &id->flags);
	cma_deadline_arm(id, left);
}

void cma_deadline_clear(struct cma_id *id)
{
	if (!cma_test(id, CMA_F_DEADLINE))
		return;
	clear_bit(CMA_F_DEADLINE, &id->flags);
	timer_delete(&id->timer);
}

bool cma_deadline_passed(struct cma_id *id)
{
	long left = id->deadline - jiffies;

	lockdep_assert_held(&id->lock);

	if (!cma_test(id, CMA_F_DEADLINE))
		return false;
	if (left > 0)
		cma_deadline_arm(id, left);
	else
		cma_deadline_clear(id);
	return left <= 0;
}

// SPDX-License-Identifier: GPL-2.0-only
/* The id's one deadline, for the path query or the handshake in progress. */
#include "core.h"

/* Beyond this the timer wheel is coarse, up to an eighth late, so aim short and look again. */
#define CMA_PRECISE_JIFFIES	63

static void cma_deadline_arm(struct cma_id *id, u32 left_ms)
{
	unsigned long left = msecs_to_jiffies(left_ms) + 1;

	mod_timer(&id->timer, jiffies + (left > CMA_PRECISE_JIFFIES ? left - left / 4 : left));
}

/* Raises CMA_W_PROGRESS until cma_deadline_passed() says so. 0 is no deadline. */
void cma_deadline_set(struct cma_id *id, u32 timeout_ms)
{
	lockdep_assert_held(&id->lock);

	if (!timeout_ms)
		return;
	/* Not in jiffies, which lag while the CPU that counts them is held up. */
	id->deadline = ktime_add_ms(ktime_get(), timeout_ms);
	set_bit(CMA_F_DEADLINE, &id->flags);
	cma_deadline_arm(id, timeout_ms);
}

/* The ms, rounded up, until the deadline that was set last. */
u32 cma_deadline_left(const struct cma_id *id)
{
	s64 left = ktime_sub(id->deadline, ktime_get());

	return left > 0 ? DIV_ROUND_UP_ULL(left, NSEC_PER_MSEC) : 0;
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
	u32 left;

	lockdep_assert_held(&id->lock);

	if (!cma_test(id, CMA_F_DEADLINE))
		return false;
	left = cma_deadline_left(id);
	if (left)
		cma_deadline_arm(id, left);
	else
		cma_deadline_clear(id);
	return !left;
}

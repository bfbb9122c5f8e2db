// SPDX-License-Identifier: GPL-2.0-only
/* Deadlines that are never early, and at most a jiffy or two late. */
#include "base/deadline.h"
#include "base/id.h"

/* Beyond this the timer wheel is coarse, up to an eighth late, so aim short and look again. */
#define CMA_PRECISE_JIFFIES	63

static void cma_deadline_fire(struct timer_list *timer)
{
	struct cma_deadline *deadline = container_of(timer, struct cma_deadline, timer);

	cma_post(deadline->id, deadline->work);
}

static void cma_deadline_arm(struct cma_deadline *deadline, u32 left_ms)
{
	unsigned long left = msecs_to_jiffies(left_ms) + 1;

	mod_timer(&deadline->timer,
		  jiffies + (left > CMA_PRECISE_JIFFIES ? left - left / 4 : left));
}

/* Raises @work on @id, perhaps several times, until cma_deadline_passed() returns true. */
void cma_deadline_set(struct cma_deadline *deadline, struct cma_id *id, enum cma_work work,
		      unsigned long timeout_ms)
{
	lockdep_assert_held(&id->lock);

	if (!deadline->id) {
		deadline->id = id;
		deadline->work = work;
		timer_setup(&deadline->timer, cma_deadline_fire, 0);
	}
	timeout_ms = min_t(unsigned long, timeout_ms, INT_MAX);
	/* Not in jiffies, which lag while the CPU that counts them is held up. */
	deadline->when = ktime_add_ms(ktime_get(), timeout_ms);
	cma_deadline_arm(deadline, timeout_ms);
}

/* The ms until @when, rounded up; 0 if it has passed. */
u32 cma_ms_until(ktime_t when)
{
	s64 left = ktime_sub(when, ktime_get());

	return left > 0 ? DIV_ROUND_UP_ULL(left, NSEC_PER_MSEC) : 0;
}

/* Afterwards the deadline may be freed. */
void cma_deadline_clear(struct cma_deadline *deadline)
{
	if (!deadline->when)
		return;
	deadline->when = 0;
	/* The timer's function takes no lock. */
	timer_delete_sync(&deadline->timer);
}

/* Returns true once, and then clears the deadline. */
bool cma_deadline_passed(struct cma_deadline *deadline)
{
	u32 left;

	if (!deadline->when)
		return false;
	left = cma_ms_until(deadline->when);
	if (left)
		cma_deadline_arm(deadline, left);
	else
		cma_deadline_clear(deadline);
	return !left;
}

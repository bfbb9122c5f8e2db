// SPDX-License-Identifier: GPL-2.0-only
/* Bounds on what a user can make us hold, since anyone may open the device. */
#include <linux/hashtable.h>
#include <linux/mm.h>

#include "ucma.h"

/* An id with its connection takes about this much; a user gets a quarter of memory. */
#define UCMA_BYTES_PER_ID	2048
#define UCMA_MIN_DEFAULT	65536
/* iw_cm sets aside a listener's whole backlog, and charges no cgroup for it. */
#define UCMA_IDS_PER_LISTENER	256
#define UCMA_MIN_LISTENERS	1024
/* More than one id's life brings. Beyond it, unread events count against the user. */
#define UCMA_FREE_EVENTS	8

unsigned int ucma_max_backlog = 1024;
unsigned int ucma_max_overflow = 1024;
static unsigned int ucma_caps[UCMA_RESOURCES];

static DEFINE_SPINLOCK(ucma_users_lock);
static DEFINE_HASHTABLE(ucma_users, 6);

struct ucma_user *ucma_user_get(kuid_t uid)
{
	struct ucma_user *user, *fresh = kzalloc(sizeof(*fresh), GFP_KERNEL);

	if (!fresh)
		return NULL;
	fresh->uid = uid;
	refcount_set(&fresh->refs, 1);

	spin_lock(&ucma_users_lock);
	hash_for_each_possible(ucma_users, user, node, __kuid_val(uid))
		if (uid_eq(user->uid, uid))
			break;
	if (user)
		refcount_inc(&user->refs);
	else
		hash_add(ucma_users, &fresh->node, __kuid_val(uid));
	spin_unlock(&ucma_users_lock);

	if (!user)
		return fresh;
	kfree(fresh);
	return user;
}

void ucma_user_put(struct ucma_user *user)
{
	if (refcount_dec_not_one(&user->refs))
		return;
	spin_lock(&ucma_users_lock);
	if (refcount_dec_and_test(&user->refs)) {
		hash_del(&user->node);
		kfree(user);
	}
	spin_unlock(&ucma_users_lock);
}

/* @cm_id, if there is one, takes the blame. */
int ucma_charge(struct ucma_user *user, enum ucma_resource what, struct rdma_cm_id *cm_id)
{
	unsigned int cap = READ_ONCE(ucma_caps[what]);

	if (atomic_inc_return(&user->used[what]) <= cap)
		return 0;
	ucma_uncharge(user, what);
	if (what == UCMA_MEMBERSHIPS)
		return cma_user_fail(cm_id, RDMA_CM_R_MEMBERSHIP_LIMIT, -ENOBUFS, cap);
	return cma_user_fail(cm_id, RDMA_CM_R_ID_LIMIT, -EMFILE, cap);
}

void ucma_uncharge(struct ucma_user *user, enum ucma_resource what)
{
	atomic_dec(&user->used[what]);
}

/* Returns whether this event, about to be queued, counts against the user. */
bool ucma_charge_event(struct ucma_context *ctx)
{
	if (ctx->counts.unread < UCMA_FREE_EVENTS)
		return false;
	atomic_inc(&ctx->user->extra_events);
	return true;
}

/* Some events can be had again and again. A user who reads none gets only so many. */
bool ucma_is_flooded(const struct ucma_context *ctx)
{
	return READ_ONCE(ctx->counts.unread) >= UCMA_FREE_EVENTS &&
	       atomic_read(&ctx->user->extra_events) >= READ_ONCE(ucma_caps[UCMA_IDS]);
}

int ucma_check_flood(struct ucma_context *ctx)
{
	if (!ucma_is_flooded(ctx))
		return 0;
	return cma_user_fail(ctx->cm_id, RDMA_CM_R_ID_LIMIT, -ENOBUFS,
			     READ_ONCE(ucma_caps[UCMA_IDS]));
}

#define UCMA_SYSCTL(name, variable) { \
	.procname = (name), .data = &(variable), .maxlen = sizeof(unsigned int), .mode = 0644, \
	.proc_handler = proc_dointvec_minmax, .extra1 = SYSCTL_ZERO, .extra2 = SYSCTL_INT_MAX }

static struct ctl_table ucma_sysctls[CMA_SYSCTL_SLOTS(5)] = {
	UCMA_SYSCTL("max_backlog", ucma_max_backlog),
	UCMA_SYSCTL("max_overflow", ucma_max_overflow),
	UCMA_SYSCTL("max_user_ids", ucma_caps[UCMA_IDS]),
	UCMA_SYSCTL("max_user_memberships", ucma_caps[UCMA_MEMBERSHIPS]),
	UCMA_SYSCTL("max_user_listeners", ucma_caps[UCMA_LISTENERS]),
};

static struct ctl_table_header *ucma_sysctl_header;

int __init ucma_limits_init(void)
{
	u64 share = ((u64)totalram_pages() << PAGE_SHIFT) / 4 / UCMA_BYTES_PER_ID;

	ucma_caps[UCMA_IDS] = clamp_t(u64, share, UCMA_MIN_DEFAULT, INT_MAX);
	ucma_caps[UCMA_MEMBERSHIPS] = ucma_caps[UCMA_IDS];
	ucma_caps[UCMA_LISTENERS] = max_t(u32, ucma_caps[UCMA_IDS] / UCMA_IDS_PER_LISTENER,
					  UCMA_MIN_LISTENERS);
	ucma_sysctl_header = register_net_sysctl(&init_net, "net/rdma_ucm", ucma_sysctls);
	return ucma_sysctl_header || !IS_ENABLED(CONFIG_SYSCTL) ? 0 : -ENOMEM;
}

void ucma_limits_exit(void)
{
	unregister_net_sysctl_table(ucma_sysctl_header);
}

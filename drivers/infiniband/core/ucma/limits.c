// SPDX-License-Identifier: GPL-2.0-only
/* The sysctls, and a bound on unread events. The core counts all else that a user holds. */
#include "ucma.h"

/* More than one id's life brings. Beyond it, unread events count against the user. */
#define UCMA_FREE_EVENTS	8

unsigned int ucma_max_backlog = 1024;
static struct cma_limits *ucma_limits;

/* For an event that is about to be queued: the account that it counts against, or NULL. */
struct cma_account *ucma_charge_event(struct ucma_context *ctx)
{
	return ctx->counts.unread < UCMA_FREE_EVENTS ? NULL : cma_user_charge_event(ctx->cm_id);
}

/* Some events can be had again and again. A user who reads none gets only so many. */
bool ucma_is_flooded(const struct ucma_context *ctx)
{
	return READ_ONCE(ctx->counts.unread) >= UCMA_FREE_EVENTS &&
	       cma_user_has_too_many_events(ctx->cm_id);
}

int ucma_check_flood(struct ucma_context *ctx)
{
	if (!ucma_is_flooded(ctx))
		return 0;
	return cma_user_explain(ctx->cm_id, RDMA_CM_R_ID_LIMIT, -ENOBUFS,
				READ_ONCE(ucma_limits->ids));
}

static struct ctl_table ucma_sysctls[CMA_SYSCTL_SLOTS(5)];
static struct ctl_table_header *ucma_sysctl_header;

static struct ctl_table __init ucma_sysctl(const char *name, unsigned int *value)
{
	return (struct ctl_table){
		.procname = name,
		.data = value,
		.maxlen = sizeof(*value),
		.mode = 0644,
		.proc_handler = proc_dointvec_minmax,
		.extra1 = SYSCTL_ZERO,
		.extra2 = SYSCTL_INT_MAX,
	};
}

/* They exist in the initial namespace alone, so a container cannot raise its own caps. */
int __init ucma_limits_init(void)
{
	ucma_limits = cma_user_limits();
	ucma_sysctls[0] = ucma_sysctl("max_backlog", &ucma_max_backlog);
	ucma_sysctls[1] = ucma_sysctl("max_overflow", &ucma_limits->overflow);
	ucma_sysctls[2] = ucma_sysctl("max_user_ids", &ucma_limits->ids);
	ucma_sysctls[3] = ucma_sysctl("max_user_memberships", &ucma_limits->memberships);
	ucma_sysctls[4] = ucma_sysctl("max_user_listeners", &ucma_limits->listeners);
	ucma_sysctl_header = register_net_sysctl(&init_net, "net/rdma_ucm", ucma_sysctls);
	return ucma_sysctl_header || !IS_ENABLED(CONFIG_SYSCTL) ? 0 : -ENOMEM;
}

void ucma_limits_exit(void)
{
	unregister_net_sysctl_table(ucma_sysctl_header);
}

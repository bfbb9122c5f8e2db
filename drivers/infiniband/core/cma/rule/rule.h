/* SPDX-License-Identifier: GPL-2.0-only */
/* One rule: what it matches and what it sets. Only its counts change once it is made. */
#ifndef CMA_RULE_RULE_H
#define CMA_RULE_RULE_H

#include <linux/module.h>
#include <uapi/rdma/rdma_cm_netlink.h>

#include "base/id.h"

/* IPv4 is kept in its mapped form, so its prefixes are 96 bits longer here. */
#define CMA_MAPPED_BITS		96

struct cma_prefix {
	struct in6_addr addr;
	u8 len;
};

struct cma_rule {
	refcount_t refs;		/* one for each table that lists it */
	u32 has;			/* a bit for each RDMA_CM_RULE_A_* that it was given */
	u32 pref;
	atomic64_t hits;

	struct cma_prefix src, dst;
	u16 port_min, port_max;
	kuid_t uid;
	char module[MODULE_NAME_LEN];	/* with '_' for '-' */

	u32 values[CMA_SETTINGS];	/* but for the device */
	char device[IB_DEVICE_NAME_MAX];
};

#define cma_rule_has(rule, attr)	((rule)->has & BIT(RDMA_CM_RULE_A_##attr))

/* The attributes of the settings are in the order of enum cma_setting. */
#define CMA_SETTING_ATTR(setting)	(RDMA_CM_RULE_A_CONNECT_TIMEOUT + (setting))
static_assert(CMA_SETTING_ATTR(CMA_SETTINGS - 1) == RDMA_CM_RULE_A_PERSIST);

/* A bit for each enum cma_setting. */
static inline unsigned long cma_rule_settings(const struct cma_rule *rule)
{
	return (rule->has >> CMA_SETTING_ATTR(0)) & GENMASK(CMA_SETTINGS - 1, 0);
}

static inline bool cma_prefix_is_ipv4(const struct cma_prefix *prefix)
{
	return ipv6_addr_v4mapped(&prefix->addr);
}

static inline void cma_rule_put(struct cma_rule *rule)
{
	if (refcount_dec_and_test(&rule->refs))
		kfree(rule);
}

#endif /* CMA_RULE_RULE_H */

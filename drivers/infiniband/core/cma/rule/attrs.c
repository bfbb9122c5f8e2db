// SPDX-License-Identifier: GPL-2.0-only
/* Reading a rule from netlink attributes, with all its checks, and writing it back. */
#include <linux/ctype.h>

#include "base/netns.h"
#include "rule/attrs.h"

#define CMA_TIMER_CODE_MAX	31

const struct nla_policy cma_rule_policy[RDMA_CM_RULE_A_MAX + 1] = {
	[RDMA_CM_RULE_A_OP]		= NLA_POLICY_MAX(NLA_U32, RDMA_CM_RULE_FLUSH),
	[RDMA_CM_RULE_A_PREF]		= NLA_POLICY_MIN(NLA_U32, 1),
	[RDMA_CM_RULE_A_SRC]		= { .type = NLA_BINARY, .len = sizeof(struct in6_addr) },
	[RDMA_CM_RULE_A_SRC_LEN]	= { .type = NLA_U8 },
	[RDMA_CM_RULE_A_DST]		= { .type = NLA_BINARY, .len = sizeof(struct in6_addr) },
	[RDMA_CM_RULE_A_DST_LEN]	= { .type = NLA_U8 },
	[RDMA_CM_RULE_A_PORT_MIN]	= NLA_POLICY_MIN(NLA_U16, 1),
	[RDMA_CM_RULE_A_PORT_MAX]	= NLA_POLICY_MIN(NLA_U16, 1),
	[RDMA_CM_RULE_A_UID]		= { .type = NLA_U32 },
	[RDMA_CM_RULE_A_MODULE]		= { .type = NLA_NUL_STRING, .len = MODULE_NAME_LEN - 1 },
	[RDMA_CM_RULE_A_CONNECT_TIMEOUT] = { .type = NLA_U32 },
	[RDMA_CM_RULE_A_KEEPALIVE]	= { .type = NLA_U32 },
	[RDMA_CM_RULE_A_TOS]		= { .type = NLA_U8 },
	[RDMA_CM_RULE_A_ACK_TIMEOUT]	= NLA_POLICY_MAX(NLA_U8, CMA_TIMER_CODE_MAX),
	[RDMA_CM_RULE_A_MIN_RNR]	= NLA_POLICY_MAX(NLA_U8, CMA_TIMER_CODE_MAX),
	[RDMA_CM_RULE_A_DEVICE]		= { .type = NLA_NUL_STRING, .len = IB_DEVICE_NAME_MAX - 1 },
	[RDMA_CM_RULE_A_PERSIST]	= NLA_POLICY_MAX(NLA_U8, 1),
};

#define cma_invalid(extack, attr, text) ({ NL_SET_ERR_MSG_ATTR(extack, attr, text); -EINVAL; })

/* With no length, the prefix is one address. */
static int cma_read_prefix(struct cma_prefix *prefix, const struct nlattr *addr,
			   const struct nlattr *length, struct netlink_ext_ack *extack)
{
	struct in6_addr network;
	unsigned int bits, len;

	if (!addr)
		return length ? cma_invalid(extack, length, "a prefix length needs an address") : 0;
	if (nla_len(addr) == sizeof(struct in_addr))
		ipv6_addr_set_v4mapped(nla_get_in_addr(addr), &prefix->addr);
	else if (nla_len(addr) == sizeof(struct in6_addr))
		prefix->addr = nla_get_in6_addr(addr);
	else
		return cma_invalid(extack, addr, "an address has 4 or 16 bytes");

	bits = nla_len(addr) * BITS_PER_BYTE;
	len = length ? nla_get_u8(length) : bits;
	if (len > bits)
		return cma_invalid(extack, length, "the prefix is longer than its address");
	prefix->len = len + 128 - bits;
	ipv6_addr_prefix(&network, &prefix->addr, prefix->len);
	if (!ipv6_addr_equal(&network, &prefix->addr))
		return cma_invalid(extack, addr, "the address has bits set beyond its prefix");
	return 0;
}

static int cma_read_ports(struct cma_rule *rule, const struct nlattr *min, const struct nlattr *max,
			  struct netlink_ext_ack *extack)
{
	if (!min)
		return max ? cma_invalid(extack, max, "a range of ports needs its first port") : 0;
	rule->port_min = nla_get_u16(min);
	rule->port_max = nla_get_u16(max ? max : min);
	if (rule->port_max < rule->port_min)
		return cma_invalid(extack, max, "the range of ports ends before it begins");
	return 0;
}

/* A name must be one plain word, so that a listing of the rules can be loaded again. */
static int cma_read_name(char *name, size_t size, const struct nlattr *attr,
			 struct netlink_ext_ack *extack)
{
	if (!attr)
		return 0;
	if (nla_strscpy(name, attr, size) <= 0 || !*name)
		return cma_invalid(extack, attr, "the name is empty or too long");
	for (; *name; name++)
		if (!isascii(*name) || !isgraph(*name) || strchr("#\"'\\", *name))
			return cma_invalid(extack, attr,
					   "a name is printable ASCII, without space, quote, # or \\");
	return 0;
}

static int cma_read_owner(struct cma_rule *rule, struct nlattr **attrs,
			  struct user_namespace *user_ns, struct netlink_ext_ack *extack)
{
	const struct nlattr *uid = attrs[RDMA_CM_RULE_A_UID];
	const struct nlattr *module = attrs[RDMA_CM_RULE_A_MODULE];
	int err;

	if (uid && module)
		return cma_invalid(extack, module, "an id has a uid or a module, never both");
	if (uid) {
		rule->uid = make_kuid(user_ns, nla_get_u32(uid));
		if (!uid_valid(rule->uid))
			return cma_invalid(extack, uid, "this user namespace has no such uid");
	}
	err = cma_read_name(rule->module, sizeof(rule->module), module, extack);
	strreplace(rule->module, '-', '_');
	return err;
}

static int cma_read_settings(struct cma_rule *rule, struct nlattr **attrs,
			     struct netlink_ext_ack *extack)
{
	unsigned int setting;

	for (setting = 0; setting < CMA_SETTINGS; setting++) {
		unsigned int type = CMA_SETTING_ATTR(setting);

		if (attrs[type] && cma_rule_policy[type].type == NLA_U32)
			rule->values[setting] = nla_get_u32(attrs[type]);
		else if (attrs[type] && cma_rule_policy[type].type == NLA_U8)
			rule->values[setting] = nla_get_u8(attrs[type]);
	}
	if (rule->values[CMA_SET_CONNECT_TIMEOUT] > RDMA_EXT_WAIT_MAX_MS)
		return cma_invalid(extack, attrs[RDMA_CM_RULE_A_CONNECT_TIMEOUT],
				   "the connect timeout is too long");
	if (!cma_keepalive_is_valid(rule->values[CMA_SET_KEEPALIVE]))
		return cma_invalid(extack, attrs[RDMA_CM_RULE_A_KEEPALIVE],
				   "the keepalive time is too short or too long");
	return cma_read_name(rule->device, sizeof(rule->device), attrs[RDMA_CM_RULE_A_DEVICE],
			     extack);
}

/* Fills a zeroed @rule from @attrs, which have passed the policy. */
int cma_rule_read(struct cma_rule *rule, struct nlattr **attrs, struct user_namespace *user_ns,
		  struct netlink_ext_ack *extack)
{
	const u32 implied = BIT(RDMA_CM_RULE_A_SRC_LEN) | BIT(RDMA_CM_RULE_A_DST_LEN) |
			    BIT(RDMA_CM_RULE_A_PORT_MAX);
	unsigned int type;

	if (attrs[RDMA_CM_RULE_A_PREF])
		rule->pref = nla_get_u32(attrs[RDMA_CM_RULE_A_PREF]);
	for (type = RDMA_CM_RULE_A_SRC; type <= RDMA_CM_RULE_A_MAX; type++)
		if (attrs[type])
			rule->has |= BIT(type) & ~implied;

	if (cma_read_prefix(&rule->src, attrs[RDMA_CM_RULE_A_SRC], attrs[RDMA_CM_RULE_A_SRC_LEN],
			    extack) ||
	    cma_read_prefix(&rule->dst, attrs[RDMA_CM_RULE_A_DST], attrs[RDMA_CM_RULE_A_DST_LEN],
			    extack) ||
	    cma_read_ports(rule, attrs[RDMA_CM_RULE_A_PORT_MIN], attrs[RDMA_CM_RULE_A_PORT_MAX],
			   extack) ||
	    cma_read_owner(rule, attrs, user_ns, extack) || cma_read_settings(rule, attrs, extack))
		return -EINVAL;
	if (cma_rule_has(rule, SRC) && cma_rule_has(rule, DST) &&
	    cma_prefix_is_ipv4(&rule->src) != cma_prefix_is_ipv4(&rule->dst))
		return cma_invalid(extack, attrs[RDMA_CM_RULE_A_DST],
				   "src and dst are of different address families");
	return 0;
}

/* The length's attribute follows that of the address. */
static int cma_write_prefix(struct sk_buff *skb, int type, const struct cma_prefix *prefix)
{
	if (cma_prefix_is_ipv4(prefix))
		return nla_put_in_addr(skb, type, prefix->addr.s6_addr32[3]) ||
		       nla_put_u8(skb, type + 1, prefix->len - CMA_MAPPED_BITS);
	return nla_put_in6_addr(skb, type, &prefix->addr) || nla_put_u8(skb, type + 1, prefix->len);
}

static int cma_write_setting(struct sk_buff *skb, const struct cma_rule *rule,
			     enum cma_setting setting)
{
	unsigned int type = CMA_SETTING_ATTR(setting);

	if (setting == CMA_SET_DEVICE)
		return nla_put_string(skb, type, rule->device);
	if (cma_rule_policy[type].type == NLA_U8)
		return nla_put_u8(skb, type, rule->values[setting]);
	return nla_put_u32(skb, type, rule->values[setting]);
}

/* Returns non-zero if the rule does not fit. */
int cma_rule_write(struct sk_buff *skb, const struct cma_rule *rule, struct user_namespace *user_ns)
{
	struct nlattr *nest = nla_nest_start(skb, RDMA_CM_A_RULE);
	unsigned long settings = cma_rule_settings(rule);
	unsigned int setting;

	if (!nest || nla_put_u32(skb, RDMA_CM_RULE_A_PREF, rule->pref) ||
	    nla_put_u64_64bit(skb, RDMA_CM_RULE_A_HITS, atomic64_read(&rule->hits),
			      RDMA_CM_RULE_A_PAD) ||
	    (cma_rule_has(rule, SRC) && cma_write_prefix(skb, RDMA_CM_RULE_A_SRC, &rule->src)) ||
	    (cma_rule_has(rule, DST) && cma_write_prefix(skb, RDMA_CM_RULE_A_DST, &rule->dst)) ||
	    (cma_rule_has(rule, PORT_MIN) &&
	     (nla_put_u16(skb, RDMA_CM_RULE_A_PORT_MIN, rule->port_min) ||
	      nla_put_u16(skb, RDMA_CM_RULE_A_PORT_MAX, rule->port_max))) ||
	    (cma_rule_has(rule, UID) &&
	     nla_put_u32(skb, RDMA_CM_RULE_A_UID, from_kuid_munged(user_ns, rule->uid))) ||
	    (cma_rule_has(rule, MODULE) &&
	     nla_put_string(skb, RDMA_CM_RULE_A_MODULE, rule->module)))
		return -EMSGSIZE;
	for_each_set_bit(setting, &settings, CMA_SETTINGS)
		if (cma_write_setting(skb, rule, setting))
			return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

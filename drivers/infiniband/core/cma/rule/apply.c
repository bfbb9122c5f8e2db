// SPDX-License-Identifier: GPL-2.0-only
/*
 * Applying rules to ids. Each setting is decided as late as it can be, when the most is
 * known of the id:
 *
 *   the device    before whichever call would choose one: bind, listen or resolve
 *   persistence   before a bind that may be a listener's
 *   the others    once both addresses are known; a listener also takes a type of service
 */
#include "base/netns.h"
#include "base/restrict.h"
#include "rule/apply.h"
#include "rule/table.h"

#define S(name)		BIT(CMA_SET_##name)
#define CMA_OF_CONNECTION \
	(S(CONNECT_TIMEOUT) | S(KEEPALIVE) | S(TOS) | S(ACK_TIMEOUT) | S(MIN_RNR))

/* The settings that the client has chosen itself. */
static unsigned long cma_own_settings(const struct cma_id *id)
{
	static const u8 flags[CMA_SETTINGS] = {
		[CMA_SET_CONNECT_TIMEOUT]	= CMA_F_TIMEOUT_SET,
		[CMA_SET_KEEPALIVE]		= CMA_F_KEEPALIVE_SET,
		[CMA_SET_TOS]			= CMA_F_TOS_SET,
		[CMA_SET_ACK_TIMEOUT]		= CMA_F_ACK_TIMEOUT_SET,
		[CMA_SET_MIN_RNR]		= CMA_F_RNR_TIMER_SET,
		[CMA_SET_DEVICE]		= CMA_F_ONE_DEVICE,
		[CMA_SET_PERSIST]		= CMA_F_PERSIST_SET,
	};
	unsigned long own = 0;
	unsigned int setting;

	for (setting = 0; setting < CMA_SETTINGS; setting++)
		if (cma_test(id, flags[setting]) && !cma_rule_gave(id, setting))
			own |= BIT(setting);
	return own;
}

/* The settings that mean nothing to this type of QP. */
static unsigned long cma_idle_settings(enum ib_qp_type qp_type)
{
	switch (qp_type) {
	case IB_QPT_RC:
		return 0;
	case IB_QPT_XRC_INI:
		return S(MIN_RNR);
	case IB_QPT_XRC_TGT:
		return S(ACK_TIMEOUT);
	case IB_QPT_UD:
		return S(ACK_TIMEOUT) | S(MIN_RNR) | S(KEEPALIVE);
	default:
		return S(ACK_TIMEOUT) | S(MIN_RNR);
	}
}

static bool cma_has_rules(struct cma_id *id)
{
	return rcu_access_pointer(cma_net(cma_id_net(id))->rules);
}

/* Puts in @rules the one that decides each of @wanted, and returns which have one. Under RCU. */
static unsigned long cma_rules_match(struct cma_id *id, struct cma_subject *subject,
				     unsigned long wanted, struct cma_rule *rules[CMA_SETTINGS])
{
	const struct cma_rules *table = rcu_dereference(cma_net(cma_id_net(id))->rules);
	unsigned int setting, first[CMA_SETTINGS];
	unsigned long found;

	if (!table || !(table->settings & wanted))
		return 0;
	wanted &= table->settings & ~cma_own_settings(id) & ~cma_idle_settings(id->pub.qp_type);
	subject->owner = &id->owner;
	found = cma_index_match(table->index, subject, wanted, first);
	for_each_set_bit(setting, &found, CMA_SETTINGS)
		rules[setting] = table->rules[first[setting]];
	return found;
}

/* An id is one hit, however many settings the rule gives it. */
static void cma_rule_note(struct cma_id *id, enum cma_setting setting, struct cma_rule *rule)
{
	unsigned int other = 0;

	while (other < CMA_SETTINGS && id->rules[other] != rule->pref)
		other++;
	if (other == CMA_SETTINGS)
		atomic64_inc(&rule->hits);
	WRITE_ONCE(id->rules[setting], rule->pref);
}

/* The two times get no flag: like the sysctls' values, they are not the client's. */
static void cma_rule_give(struct cma_id *id, enum cma_setting setting, u32 value)
{
	switch (setting) {
	case CMA_SET_CONNECT_TIMEOUT:
		WRITE_ONCE(id->connect_timeout, value);
		break;
	case CMA_SET_KEEPALIVE:
		WRITE_ONCE(id->keepalive, value);
		break;
	case CMA_SET_TOS:
		WRITE_ONCE(id->tos, value);
		set_bit(CMA_F_TOS_SET, &id->flags);
		break;
	case CMA_SET_ACK_TIMEOUT:
		WRITE_ONCE(id->ack_timeout, value);
		set_bit(CMA_F_ACK_TIMEOUT_SET, &id->flags);
		break;
	case CMA_SET_MIN_RNR:
		WRITE_ONCE(id->rnr_timer, value);
		set_bit(CMA_F_RNR_TIMER_SET, &id->flags);
		break;
	case CMA_SET_PERSIST:
		assign_bit(CMA_F_PERSIST, &id->flags, value);
		break;
	default:
		break;
	}
}

static int cma_rules_apply(struct cma_id *id, struct cma_subject *subject, unsigned long wanted)
{
	struct cma_rule *rules[CMA_SETTINGS];
	char device[IB_DEVICE_NAME_MAX];
	unsigned int setting;
	unsigned long found;

	lockdep_assert_held(&id->lock);

	rcu_read_lock();
	found = cma_rules_match(id, subject, wanted, rules);
	for_each_set_bit(setting, &found, CMA_SETTINGS) {
		cma_rule_note(id, setting, rules[setting]);
		cma_rule_give(id, setting, rules[setting]->values[setting]);
	}
	if (found & S(DEVICE))
		strscpy(device, rules[CMA_SET_DEVICE]->device, sizeof(device));
	rcu_read_unlock();

	return found & S(DEVICE) ? cma_restrict_to_name(id, device, 0) : 0;
}

/* Takes back those of @settings that an earlier call was given, as they may not fit the next. */
static void cma_rules_take_back(struct cma_id *id, unsigned long settings)
{
	if ((settings & S(TOS)) && cma_rule_gave(id, CMA_SET_TOS)) {
		clear_bit(CMA_F_TOS_SET, &id->flags);
		WRITE_ONCE(id->tos, 0);
		cma_rule_overridden(id, CMA_SET_TOS);
	}
	if ((settings & S(DEVICE)) && cma_rule_gave(id, CMA_SET_DEVICE)) {
		clear_bit(CMA_F_ONE_DEVICE, &id->flags);
		cma_rule_overridden(id, CMA_SET_DEVICE);
	}
	if ((settings & S(PERSIST)) && cma_rule_gave(id, CMA_SET_PERSIST)) {
		clear_bit(CMA_F_PERSIST, &id->flags);
		cma_rule_overridden(id, CMA_SET_PERSIST);
	}
}

/* After a failed bind: an id that is not bound has nothing from rules. */
void cma_rules_undo(struct cma_id *id)
{
	cma_rules_take_back(id, S(DEVICE) | S(PERSIST));
}

/* Before a bind that the client asks for. With ps port 0 it is no service, so it cannot persist. */
int cma_rules_bind(struct cma_id *id, const union cma_addr *src)
{
	struct cma_subject subject = { .src = src };

	if (!cma_has_rules(id))
		return 0;
	subject.ps_port = cma_addr_ps_port(src);
	return cma_rules_apply(id, &subject, (subject.ps_port ? S(PERSIST) : 0) |
					     (cma_addr_is_deviceless(src) ? 0 : S(DEVICE)));
}

/* A bind to one address has settled the device. */
static unsigned long cma_device_if_open(struct cma_id *id)
{
	return id->state == CMA_ID_IDLE || (!id->port && cma_addr_is_deviceless(cma_src(id))) ?
	       S(DEVICE) : 0;
}

int cma_rules_listen(struct cma_id *id)
{
	struct cma_subject subject = { cma_src(id), NULL, cma_addr_ps_port(cma_src(id)) };
	unsigned long wanted = cma_device_if_open(id) | S(TOS);

	cma_rules_take_back(id, wanted);
	return cma_rules_apply(id, &subject, wanted);
}

/* Before the address lookup, which has yet to choose the source if @src is the wildcard. */
int cma_rules_resolve(struct cma_id *id, const union cma_addr *src, const union cma_addr *dst)
{
	unsigned long wanted = cma_device_if_open(id);
	struct cma_subject subject = { .dst = dst };

	cma_rules_take_back(id, wanted | S(TOS) | S(PERSIST));
	if (!cma_has_rules(id))
		return 0;
	subject.src = cma_addr_is_zero(src) ? NULL : src;
	subject.ps_port = cma_addr_ps_port(dst);
	return cma_rules_apply(id, &subject, wanted);
}

static void cma_rules_connection(struct cma_id *id, const union cma_addr *service,
				 unsigned long settled)
{
	struct cma_subject subject = { cma_src(id), cma_dst(id), cma_addr_ps_port(service) };

	cma_rules_apply(id, &subject, CMA_OF_CONNECTION & ~settled);
}

/* Once an active id has both addresses. A copied path has its type of service already. */
void cma_rules_client(struct cma_id *id)
{
	if (cma_has_rules(id))
		cma_rules_connection(id, cma_dst(id), id->pub.route.num_pri_alt_paths ? S(TOS) : 0);
}

/* What the client set on its listener for the children counts as set on each of them. */
void cma_rules_child(struct cma_id *child, const struct cma_id *listener)
{
	if (cma_has_rules(child))
		cma_rules_connection(child, cma_src(child),
				     cma_own_settings(listener) & (S(KEEPALIVE) | S(TOS)));
}

/* Lists the rules that gave the id a setting, by ascending pref. Needs no lock. */
unsigned int cma_rules_of(const struct cma_id *id, u32 prefs[CMA_SETTINGS])
{
	unsigned int setting, at, count = 0;

	for (setting = 0; setting < CMA_SETTINGS; setting++) {
		u32 pref = READ_ONCE(id->rules[setting]);

		for (at = 0; at < count && prefs[at] < pref; at++)
			;
		if (!pref || (at < count && prefs[at] == pref))
			continue;
		memmove(&prefs[at + 1], &prefs[at], (count++ - at) * sizeof(pref));
		prefs[at] = pref;
	}
	return count;
}

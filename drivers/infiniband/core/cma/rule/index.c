// SPDX-License-Identifier: GPL-2.0-only
/*
 * The index of a table of rules.
 *
 * On each axis (source, destination, ps port, owner) a rule covers one range of keys, or
 * all. The ends of those ranges cut the axis into segments, and each segment has a bitmap
 * of the rules that cover it. So a match is four binary searches and an AND of four
 * bitmaps, however the rules overlap.
 */
#include <linux/bitmap.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "base/limits.h"
#include "rule/index.h"

enum cma_axis_name { CMA_AXIS_SRC, CMA_AXIS_DST, CMA_AXIS_PORT, CMA_AXIS_OWNER, CMA_AXES };

/*
 * A number of 256 bits, with the highest word first. It holds a module's name, or else a
 * kind and a value of 128 bits. Zero stands for "unknown", and lies in no rule's range.
 */
struct cma_key {
	u64 word[4];
};

enum cma_key_kind { CMA_KEY_NUMBER = 1, CMA_KEY_IPV4, CMA_KEY_IPV6 };

struct cma_axis {
	unsigned int segments;
	struct cma_key *starts;		/* ascending, from zero */
	unsigned long *bitmaps;
};

struct cma_index {
	unsigned int longs;		/* in each bitmap */
	struct cma_axis axes[CMA_AXES];
	DECLARE_BITMAP(sets[CMA_SETTINGS], RDMA_CM_RULES_MAX);
};

/* Written out, as a match spends most of its time here. */
static __always_inline bool cma_key_less(const struct cma_key *a, const struct cma_key *b)
{
	if (a->word[0] != b->word[0])
		return a->word[0] < b->word[0];
	if (a->word[1] != b->word[1])
		return a->word[1] < b->word[1];
	if (a->word[2] != b->word[2])
		return a->word[2] < b->word[2];
	return a->word[3] < b->word[3];
}

static int cma_key_compare(const void *a, const void *b)
{
	return cma_key_less(b, a) - cma_key_less(a, b);
}

static void cma_key_increment(struct cma_key *key)
{
	unsigned int i = ARRAY_SIZE(key->word);

	while (i-- && !++key->word[i])
		;
}

static struct cma_key cma_number_key(u32 number)
{
	return (struct cma_key){ { 0, CMA_KEY_NUMBER, 0, number } };
}

static struct cma_key cma_ip_key(const struct in6_addr *ip)
{
	struct cma_key key = { { 0, ipv6_addr_v4mapped(ip) ? CMA_KEY_IPV4 : CMA_KEY_IPV6 } };

	key.word[2] = (u64)ntohl(ip->s6_addr32[0]) << 32 | ntohl(ip->s6_addr32[1]);
	key.word[3] = (u64)ntohl(ip->s6_addr32[2]) << 32 | ntohl(ip->s6_addr32[3]);
	return key;
}

static struct cma_key cma_addr_key(const union cma_addr *addr)
{
	struct in6_addr ip;

	if (!addr)
		return (struct cma_key){};
	cma_addr_to_gid(addr, (union ib_gid *)&ip);
	return cma_ip_key(&ip);
}

/* An id keeps only the start of its module's name, so no more of it can count. */
static struct cma_key cma_module_key(const char *name)
{
	struct cma_key key = {};

	static_assert(sizeof_field(struct cma_owner, name) <= sizeof(key));
	strscpy_pad((char *)&key, name, sizeof_field(struct cma_owner, name));
	strreplace((char *)&key, '-', '_');
	return key;
}

static void cma_prefix_range(const struct cma_prefix *prefix, struct cma_key range[2])
{
	range[0] = cma_ip_key(&prefix->addr);
	range[1] = range[0];
	if (prefix->len < 64)
		range[1].word[2] |= U64_MAX >> prefix->len;
	if (prefix->len < 128)
		range[1].word[3] |= U64_MAX >> max(prefix->len - 64, 0);
}

/* Gives the rule's first key on an axis, and the one after its last. False if it covers all. */
static bool cma_rule_range(const struct cma_rule *rule, enum cma_axis_name name,
			   struct cma_key range[2])
{
	if (name == CMA_AXIS_SRC && cma_rule_has(rule, SRC)) {
		cma_prefix_range(&rule->src, range);
	} else if (name == CMA_AXIS_DST && cma_rule_has(rule, DST)) {
		cma_prefix_range(&rule->dst, range);
	} else if (name == CMA_AXIS_PORT && cma_rule_has(rule, PORT_MIN)) {
		range[0] = cma_number_key(rule->port_min);
		range[1] = cma_number_key(rule->port_max);
	} else if (name == CMA_AXIS_OWNER && cma_rule_has(rule, UID)) {
		range[0] = cma_number_key(__kuid_val(rule->uid));
		range[1] = range[0];
	} else if (name == CMA_AXIS_OWNER && cma_rule_has(rule, MODULE)) {
		range[0] = cma_module_key(rule->module);
		range[1] = range[0];
	} else {
		return false;
	}
	cma_key_increment(&range[1]);
	return true;
}

/* The bitmap of the segment that holds @key. */
static unsigned long *cma_axis_find(const struct cma_index *index, enum cma_axis_name name,
				    const struct cma_key *key)
{
	const struct cma_axis *axis = &index->axes[name];
	unsigned int low = 0, high = axis->segments;

	while (high - low > 1) {
		unsigned int middle = (low + high) / 2;

		if (cma_key_less(key, &axis->starts[middle]))
			high = middle;
		else
			low = middle;
	}
	return axis->bitmaps + low * index->longs;
}

static int cma_axis_cut(struct cma_axis *axis, enum cma_axis_name name,
			struct cma_rule *const *rules, unsigned int count)
{
	struct cma_key *starts = kvcalloc(2 * count + 1, sizeof(*starts), CMA_GFP_USER);
	unsigned int i, ends = 1;

	if (!starts)
		return -ENOMEM;
	for (i = 0; i < count; i++)
		if (cma_rule_range(rules[i], name, &starts[ends]))
			ends += 2;
	sort(starts, ends, sizeof(*starts), cma_key_compare, NULL);

	axis->starts = starts;
	axis->segments = 1;
	for (i = 1; i < ends; i++)
		if (cma_key_compare(&starts[i], &starts[axis->segments - 1]))
			starts[axis->segments++] = starts[i];
	return 0;
}

static int cma_axis_build(struct cma_index *index, enum cma_axis_name name,
			  struct cma_rule *const *rules, unsigned int count)
{
	struct cma_axis *axis = &index->axes[name];
	struct cma_key range[2];
	unsigned int i;

	if (cma_axis_cut(axis, name, rules, count))
		return -ENOMEM;
	axis->bitmaps = kvcalloc(axis->segments, index->longs * sizeof(long), CMA_GFP_USER);
	if (!axis->bitmaps)
		return -ENOMEM;

	/* Mark where each rule begins and ends. A running XOR then fills in what is between. */
	for (i = 0; i < count; i++) {
		if (cma_rule_range(rules[i], name, range)) {
			__set_bit(i, cma_axis_find(index, name, &range[0]));
			__set_bit(i, cma_axis_find(index, name, &range[1]));
		} else {
			__set_bit(i, axis->bitmaps);
		}
	}
	for (i = index->longs; i < axis->segments * index->longs; i++)
		axis->bitmaps[i] ^= axis->bitmaps[i - index->longs];
	return 0;
}

void cma_index_free(struct cma_index *index)
{
	unsigned int name;

	for (name = 0; index && name < CMA_AXES; name++) {
		kvfree(index->axes[name].starts);
		kvfree(index->axes[name].bitmaps);
	}
	kfree(index);
}

/* For 1 to RDMA_CM_RULES_MAX rules, in their order. NULL without memory. */
struct cma_index *cma_index_build(struct cma_rule *const *rules, unsigned int count)
{
	struct cma_index *index = kzalloc(sizeof(*index), CMA_GFP_USER);
	unsigned int i, setting;

	if (!index)
		return NULL;
	index->longs = BITS_TO_LONGS(count);
	for (i = 0; i < count; i++)
		for (setting = 0; setting < CMA_SETTINGS; setting++)
			if (cma_rule_settings(rules[i]) & BIT(setting))
				__set_bit(i, index->sets[setting]);
	for (i = 0; i < CMA_AXES; i++) {
		if (cma_axis_build(index, i, rules, count)) {
			cma_index_free(index);
			return NULL;
		}
	}
	return index;
}

/*
 * For each setting in @wanted, puts in @first the number of the first rule that matches
 * and sets it. Returns the settings that have such a rule.
 */
unsigned long cma_index_match(const struct cma_index *index, const struct cma_subject *subject,
			      unsigned long wanted, unsigned int first[CMA_SETTINGS])
{
	const struct cma_owner *owner = subject->owner;
	const struct cma_key keys[CMA_AXES] = {
		[CMA_AXIS_SRC] = cma_addr_key(subject->src),
		[CMA_AXIS_DST] = cma_addr_key(subject->dst),
		[CMA_AXIS_PORT] = cma_number_key(subject->ps_port),
		[CMA_AXIS_OWNER] = owner->pid ? cma_number_key(__kuid_val(owner->uid)) :
						cma_module_key(owner->name),
	};
	const unsigned long *src = cma_axis_find(index, CMA_AXIS_SRC, keys + CMA_AXIS_SRC);
	const unsigned long *dst = cma_axis_find(index, CMA_AXIS_DST, keys + CMA_AXIS_DST);
	const unsigned long *port = cma_axis_find(index, CMA_AXIS_PORT, keys + CMA_AXIS_PORT);
	const unsigned long *who = cma_axis_find(index, CMA_AXIS_OWNER, keys + CMA_AXIS_OWNER);
	unsigned long open = wanted;
	unsigned int i, setting;

	for (i = 0; i < index->longs && open; i++) {
		unsigned long matches = src[i] & dst[i] & port[i] & who[i];

		for (setting = 0; matches && setting < CMA_SETTINGS; setting++) {
			unsigned long givers = matches & index->sets[setting][i];

			if (givers && __test_and_clear_bit(setting, &open))
				first[setting] = i * BITS_PER_LONG + __ffs(givers);
		}
	}
	return wanted & ~open;
}

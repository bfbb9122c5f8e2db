// SPDX-License-Identifier: GPL-2.0
/*
 * Full tables: the kernel's index must choose as a walk through the list would, and cost a
 * connection little. rxe0 reaches all of 10.128.0.0/9 and fd80::/9, where nobody answers.
 *
 * lab: ours full
 */
#include <limits.h>
#include <time.h>
#include <rdma/rdma_cm_netlink.h>

#include "harness.h"
#include "rules.h"

#define SUBJECTS	64
#define FIRST_PORT	7200
#define PORTS		16
#define ROUNDS		5
#define CONNECTIONS	10

/* Timers that ran would have a cost of their own, which is not the table's. */
static const char *const settings[] = {
	"connect-timeout 0", "keepalive 0", "tos 8", "ack-timeout 18", "min-rnr 1",
};

struct subject {
	union addr dst;
	uid_t uid;
};

struct model {
	union addr dst;
	int len, port_min, port_max;
	long uid;	/* or -1 */
	size_t setting;
};

static __u8 *bytes_of(union addr *addr, int *bits)
{
	*bits = addr->sa.sa_family == AF_INET ? 32 : 128;
	return *bits == 32 ? (__u8 *)&addr->in.sin_addr : addr->in6.sin6_addr.s6_addr;
}

#define MASK_AT(bit)	(0x80 >> (bit) % 8)

static struct subject random_subject(void)
{
	struct subject subject = {
		addr_ip(rand() % 2 ? "10.128.0.0" : "fd80::", FIRST_PORT + rand() % PORTS),
		USER + rand() % 3,
	};
	int bits;
	__u8 *bytes = bytes_of(&subject.dst, &bits);

	for (int bit = 9; bit < bits; bit++)
		if (rand() % 2)
			bytes[bit / 8] |= MASK_AT(bit);
	return subject;
}

/* Around @near's address. A third of the prefixes miss it by their last bit. */
static struct model random_rule(const struct subject *near)
{
	struct model rule = { near->dst, .setting = rand() % ARRAY_SIZE(settings) };
	int bits;
	__u8 *bytes = bytes_of(&rule.dst, &bits);

	rule.len = 11 + rand() % (bits - 10);
	for (int bit = rule.len; bit < bits; bit++)
		bytes[bit / 8] &= ~MASK_AT(bit);
	if (rand() % 3 == 0)
		bytes[(rule.len - 1) / 8] ^= MASK_AT(rule.len - 1);
	rule.port_min = FIRST_PORT - PORTS / 2 + rand() % PORTS;
	rule.port_max = rule.port_min + rand() % (2 * PORTS);
	rule.uid = rand() % 2 ? -1 : USER + rand() % 3;
	return rule;
}

static bool matches(struct model rule, struct subject subject)
{
	int bits, own_bits, port = addr_port(subject.dst);
	__u8 *bytes = bytes_of(&rule.dst, &bits), *own = bytes_of(&subject.dst, &own_bits);

	for (int bit = 0; bit < rule.len; bit++)
		if (bits != own_bits || (bytes[bit / 8] ^ own[bit / 8]) & MASK_AT(bit))
			return false;
	return port >= rule.port_min && port <= rule.port_max &&
	       (rule.uid < 0 || rule.uid == subject.uid);
}

static const char *expected_prefs(const struct model *rules, struct subject subject)
{
	bool decided[ARRAY_SIZE(settings)] = {};
	static char text[64];
	int len = 0;

	*text = '\0';
	for (int i = 0; i < RDMA_CM_RULES_MAX; i++) {
		if (decided[rules[i].setting] || !matches(rules[i], subject))
			continue;
		decided[rules[i].setting] = true;
		len += sprintf(text + len, "%s%d", len ? " " : "", i + 1);
	}
	return text;
}

TEST(chooses_as_a_walk_would)
{
	static struct model rules[RDMA_CM_RULES_MAX];
	struct subject subjects[SUBJECTS];
	FILE *stream = rules_begin();
	struct json_object *ids;
	int matched = 0;

	srand(atoi(getenv("SEED") ?: "1"));
	for (int i = 0; i < SUBJECTS; i++)
		subjects[i] = random_subject();
	for (int i = RDMA_CM_RULES_MAX - 1; i >= 0; i--) {
		struct model *rule = &rules[i];

		*rule = random_rule(&subjects[rand() % SUBJECTS]);
		fprintf(stream, "rule add pref %d dst %s/%d port %d-%d", i + 1,
			addr_host(rule->dst), rule->len, rule->port_min, rule->port_max);
		if (rule->uid >= 0)
			fprintf(stream, " uid %ld", rule->uid);
		fprintf(stream, " set %s\n", settings[rule->setting]);
	}
	rules_end(stream);

	for (int i = 0; i < SUBJECTS; i++) {
		act_as(subjects[i].uid);
		ASSERT_EQ(0, resolve_addr(ucma_new(RDMA_PS_TCP), NO_ADDR, subjects[i].dst));
		act_as(0);
	}
	ids = tool_json("ids pid %d", getpid());
	ASSERT_EQ(SUBJECTS, json_object_array_length(ids));
	for (int i = 0; i < SUBJECTS; i++) {
		const char *expected = expected_prefs(rules, subjects[i]);

		EXPECT_STREQ(expected, prefs_in(json_object_array_get_idx(ids, i)));
		matched += !!*expected;
	}
	EXPECT_LT(SUBJECTS / 2, matched);
}

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static int lifecycle(struct cm_id listener, union addr dst, int client_fd)
{
	struct conn conn = { .client = ucma_new_on(client_fd, RDMA_PS_TCP) };

	if (conn_open(&conn, listener, NO_ADDR, dst) || ucma_disconnect(conn.client) ||
	    expect_event(listener.fd, EV_DISCONNECTED, NULL) || ucma_disconnect(conn.server) ||
	    expect_event(client_fd, EV_DISCONNECTED, NULL))
		return -1;
	return ucma_destroy(conn.client) < 0 || ucma_destroy(conn.server) < 0 ? -1 : 0;
}

/* The guest's clock counts instructions. The best round has the least of others' work in it. */
static long cost(struct __test_metadata *_metadata, struct cm_id listener)
{
	union addr dst = ucma_src(listener);
	long best = LONG_MAX;
	int fd = ucma_open();

	for (int round = 0; round < ROUNDS; round++) {
		long start = now_ns(), took;

		for (int i = 0; i < CONNECTIONS; i++)
			ASSERT_EQ(0, lifecycle(listener, dst, fd));
		took = now_ns() - start;
		best = took < best ? took : best;
	}
	close(fd);
	return best / CONNECTIONS;
}

/*
 * The worst that we know. Each rule has other bounds on each axis, no axis rules all out,
 * the device is looked up apart, and each other setting is given by one of the last rules.
 */
static void load_worst_table(void)
{
	FILE *stream = rules_begin();

	for (unsigned int i = 0; i < RDMA_CM_RULES_MAX - ARRAY_SIZE(settings); i++)
		fprintf(stream,
			"rule add src 10.1.%u.%u dst 10.1.%u.%u port %u-%u uid %u set dev x tos 4\n",
			i / 100, i % 100 * 2 + 3, i / 100, i % 100 * 2 + 3, i + 1, 65535 - i,
			2 * i + 2);
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		fprintf(stream, "rule add src %s dst %s set %s\n", RXE_IP4, RXE_IP4, settings[i]);
	rules_end(stream);
}

TEST(a_full_table_adds_under_five_percent)
{
	struct cm_id listener;
	long none, full;

	if (!has_one_cpu())
		SKIP(return, "needs the guest with one CPU, whose timing is exact");
	rules_flush();
	listener = listener_new(RDMA_PS_TCP, RXE_IP4, 0);
	cost(_metadata, listener);
	none = cost(_metadata, listener);
	load_worst_table();
	full = cost(_metadata, listener);
	TH_LOG("a connection takes %ld ns without rules, %ld ns with %d: %+.1f%%", none, full,
	       RDMA_CM_RULES_MAX, 100.0 * (full - none) / none);
	EXPECT_GE(none * 105 / 100, full);
	EXPECT_EQ(2 * ROUNDS * CONNECTIONS, number_at(tool_json("rule show"), "/1023/hits"));
}

static void build(void)
{
	topo_up(1 << TOPO_RXE);
	topo_ip("route add 10.128.0.0/9 dev rxe0_net\nroute add fd80::/9 dev rxe0_net");
}

TEST_MAIN_WITH(build)

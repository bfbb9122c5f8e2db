// SPDX-License-Identifier: GPL-2.0-only
/* The request header: known bytes, then properties over seeded random input. */
#include <kunit/test.h>
#include <linux/prandom.h>

#include "proto/ib/header.h"

#define SID		cpu_to_be64(0x01061234)
#define ROUNDS		5000
#define HEADER_SIZE	sizeof(struct cma_header)

static u64 header_seed = 1;
module_param(header_seed, ullong, 0444);
MODULE_PARM_DESC(header_seed, "Seed for the KUnit property tests of the request header");

/* 192.0.2.1:43981 to 198.51.100.2, and 2001:db8::1 to fe80::2 */
static const u8 ipv4_bytes[HEADER_SIZE] = {
	0, 0x40, 0xab, 0xcd, [16] = 192, 0, 2, 1, [32] = 198, 51, 100, 2,
};

static const u8 ipv6_bytes[HEADER_SIZE] = {
	0, 0x60, 0xab, 0xcd, 0x20, 0x01, 0x0d, 0xb8, [19] = 1, 0xfe, 0x80, [35] = 2,
};

struct parsed {
	union cma_addr src;
	union cma_addr dst;
};

static int parse(const void *bytes, struct parsed *out)
{
	memset(out, 0xa5, sizeof(*out));
	return cma_header_parse(bytes, SID, &out->src, &out->dst);
}

static void expect_rewritten(struct kunit *test, const struct parsed *p, const u8 *bytes)
{
	struct cma_header header;

	memset(&header, 0xa5, sizeof(header));
	cma_header_write(&header, &p->src, &p->dst);
	KUNIT_ASSERT_MEMEQ(test, &header, bytes, HEADER_SIZE);
}

static void known_ipv4(struct kunit *test)
{
	struct parsed p;

	KUNIT_ASSERT_EQ(test, parse(ipv4_bytes, &p), 0);
	KUNIT_EXPECT_EQ(test, p.src.sa.sa_family, AF_INET);
	KUNIT_EXPECT_EQ(test, ntohl(p.src.in.sin_addr.s_addr), 0xc0000201);
	KUNIT_EXPECT_EQ(test, ntohl(p.dst.in.sin_addr.s_addr), 0xc6336402);
	KUNIT_EXPECT_EQ(test, ntohs(p.src.in.sin_port), 0xabcd);
	KUNIT_EXPECT_EQ(test, ntohs(p.dst.in.sin_port), 0x1234);
	expect_rewritten(test, &p, ipv4_bytes);
}

static void known_ipv6(struct kunit *test)
{
	struct parsed p;

	KUNIT_ASSERT_EQ(test, parse(ipv6_bytes, &p), 0);
	KUNIT_EXPECT_EQ(test, p.dst.sa.sa_family, AF_INET6);
	KUNIT_EXPECT_EQ(test, ntohl(p.src.in6.sin6_addr.s6_addr32[0]), 0x20010db8);
	KUNIT_EXPECT_EQ(test, ntohl(p.dst.in6.sin6_addr.s6_addr32[3]), 2);
	KUNIT_EXPECT_EQ(test, ntohs(p.dst.in6.sin6_port), 0x1234);
	/* The scope is the receiver's to add. */
	KUNIT_EXPECT_EQ(test, p.dst.in6.sin6_scope_id, 0);
	expect_rewritten(test, &p, ipv6_bytes);
}

static void mapped_addresses_go_out_as_ipv4(struct kunit *test)
{
	struct parsed p = { .src.sa.sa_family = AF_INET6, .dst.sa.sa_family = AF_INET6 };

	ipv6_addr_set_v4mapped(htonl(0xc0000201), &p.src.in6.sin6_addr);
	ipv6_addr_set_v4mapped(htonl(0xc6336402), &p.dst.in6.sin6_addr);
	p.src.in6.sin6_port = htons(0xabcd);
	expect_rewritten(test, &p, ipv4_bytes);
}

/* Uniform bytes would almost never get past the version, or hit a special address. */
static void random_header(struct rnd_state *random, u8 *bytes)
{
	static const u8 versions[] = { 0x40, 0x60, 0x4f, 0x61 };
	static const u8 tails[][6] = {
		{}, { 0, 0, 127, 0, 0, 1 }, { 0, 0, 224, 0, 0, 1 }, { 0, 0, 255, 255, 255, 255 },
		{ 255, 255, 192, 0, 2, 1 },
	};
	u32 dice = prandom_u32_state(random);
	u8 *field;

	prandom_bytes_state(random, bytes, HEADER_SIZE);
	if (dice & 0x7)
		bytes[0] = 0;
	if (dice & 0x30)
		bytes[1] = versions[bytes[1] % ARRAY_SIZE(versions)];
	for (field = bytes + 4; field < bytes + HEADER_SIZE; field += 16) {
		dice = prandom_u32_state(random) % (2 * ARRAY_SIZE(tails));
		if (dice >= ARRAY_SIZE(tails))
			continue;
		memset(field, 0, 10);
		memcpy(field + 10, tails[dice], sizeof(tails[dice]));
	}
}

enum outcome { IP, NOT_IP, UNKNOWN_VERSION, IMPOSSIBLE, NR_OUTCOMES };

/* The rules, on the bytes alone. */
static enum outcome judge(const u8 *bytes)
{
	static const u8 mapped[12] = { [10] = 0xff, 0xff };
	const u8 *src = bytes + 4, *dst = bytes + 20;

	if (bytes[0])
		return UNKNOWN_VERSION;
	if (bytes[1] >> 4 == 6)
		return memcmp(src, mapped, 12) && memcmp(dst, mapped, 12) ? IP : IMPOSSIBLE;
	if (bytes[1] >> 4 != 4)
		return NOT_IP;
	if (!memchr_inv(src + 12, 0xff, 4) || !memchr_inv(dst + 12, 0xff, 4) || dst[12] >> 4 == 0xe)
		return IMPOSSIBLE;
	return IP;
}

static void any_bytes(struct kunit *test)
{
	static const int results[NR_OUTCOMES] = { 0, 0, -EINVAL, -EADDRNOTAVAIL };
	/* Exactly as long as a header, so that KASAN sees a read beyond it. */
	u8 *bytes = kunit_kmalloc(test, HEADER_SIZE, GFP_KERNEL);
	unsigned int seen[NR_OUTCOMES] = {}, i;
	struct rnd_state random;
	enum outcome outcome;
	struct parsed p;

	KUNIT_ASSERT_NOT_NULL(test, bytes);
	prandom_seed_state(&random, header_seed);
	for (i = 0; i < ROUNDS; i++) {
		random_header(&random, bytes);
		outcome = judge(bytes);
		seen[outcome]++;
		KUNIT_ASSERT_EQ_MSG(test, parse(bytes, &p), results[outcome], "%36phN", bytes);
		if (outcome != IP) {
			KUNIT_ASSERT_NULL_MSG(test, memchr_inv(&p, 0, sizeof(p)), "%36phN", bytes);
			continue;
		}

		/* Writing it again loses only the bits that a reader must ignore. */
		KUNIT_ASSERT_EQ(test, cma_addr_ps_port(&p.dst), 0x1234);
		bytes[1] &= 0xf0;
		if (bytes[1] == 0x40) {
			memset(bytes + 4, 0, 12);
			memset(bytes + 20, 0, 12);
		}
		expect_rewritten(test, &p, bytes);
	}
	for (i = 0; i < NR_OUTCOMES; i++)
		KUNIT_EXPECT_GT_MSG(test, seen[i], ROUNDS / 20, "outcome %u is rare", i);
}

static struct kunit_case cma_header_cases[] = {
	KUNIT_CASE(known_ipv4),
	KUNIT_CASE(known_ipv6),
	KUNIT_CASE(mapped_addresses_go_out_as_ipv4),
	KUNIT_CASE(any_bytes),
	{}
};

static struct kunit_suite cma_header_suite = {
	.name = "rdma_cm_header",
	.test_cases = cma_header_cases,
};

kunit_test_suite(cma_header_suite);

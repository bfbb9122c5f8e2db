// SPDX-License-Identifier: GPL-2.0
/*
 * Keepalive on RoCE never ends a healthy connection, whatever else goes on. The guest
 * under test is the client, and the peer runs stock. The topology is in pair.h.
 *
 * lab: ours peer timeout=600
 */
#include <rdma/rdma_cm_ext.h>

#include "../lib/filter.h"
#include "fixture.h"

#define KEEPALIVE_MS	2000
/* Time enough for keepalive to come to a verdict. */
#define WATCH_MS	(KEEPALIVE_MS * 3 / 2)
#define SIDR_SENT	"/sys/class/infiniband/rxe0/ports/1/cm_tx_msgs/sidr_req"

/* Offsets in bits from the UDP header: the BTH's destination QP, and a MAD's method. */
#define TO_QP1		ROCE_PACKETS " @th,104,24 1"
#define IS_GET		TO_QP1 " @th,248,8 1"

static int set_keepalive(struct end *end, __u32 ms)
{
	return on_peer ? 0 : ucma_set_u32(end_first_id(end), RDMA_OPTION_EXT,
					  RDMA_OPTION_EXT_KEEPALIVE, ms);
}

static int open_watched(struct end *end, enum family family, __u32 ms)
{
	int ret = set_keepalive(end, ms);

	if (!ret)
		ret = ends_prepare(end, family);
	return ret ? ret : ends_handshake(end);
}

static void expect_healthy(struct __test_metadata *_metadata, struct end *end, int watch_ms)
{
	if (!on_peer)
		EXPECT_FALSE(ucma_pending(end->id.fd, watch_ms));
	MEET();
	filter_end();
	MEET();
	EXPECT_EQ(0, ends_transfer(end));
}

/* A failed send puts an rxe QP in the error state for good, so it must not be QP1. */
TEST_F(roce_dial, output_firewall_for_a_moment)
{
	struct end *end = &self->end, second = *end;

	ASSERT_EQ(0, open_watched(end, IPV4, 2 * KEEPALIVE_MS));
	if (!on_peer) {
		ASSERT_FALSE(ucma_pending(end->id.fd, 500));
		ASSERT_EQ(0, filter_drop("output", ROCE_PACKETS));
		ASSERT_FALSE(ucma_pending(end->id.fd, 600));
		ASSERT_EQ(0, filter_end());
	}
	expect_healthy(_metadata, end, 2 * WATCH_MS);
	EXPECT_EQ(0, ends_open(&second));
	end_close(&second);
}

TEST_F(roce_dial, output_firewall_for_good_is_not_the_peers_fault)
{
	struct end *end = &self->end;

	if (!kernel_is_at_least("6.12"))
		SKIP(return, "an older rxe never reports that a firewall refused its packet");
	ASSERT_EQ(0, open_watched(end, IPV4, KEEPALIVE_MS));
	if (on_peer)
		return;
	ASSERT_FALSE(ucma_pending(end->id.fd, 500));
	ASSERT_EQ(0, filter_drop("output", ROCE_PACKETS));
	EXPECT_TRUE(end_gets(end, EV_DISCONNECTED, -ETIMEDOUT));
	EXPECT_EQ(0, run("rdmacm -j why last 1 | grep -q link_down"));
	ASSERT_EQ(0, filter_end());
}

/* As when ib_cm's one worker is stuck. */
TEST_F(roce_dial, our_ib_cm_hears_nothing)
{
	struct end *end = &self->end;

	ASSERT_EQ(0, open_watched(end, IPV4, KEEPALIVE_MS));
	if (!on_peer)
		ASSERT_EQ(0, filter_drop("input", TO_QP1));
	expect_healthy(_metadata, end, WATCH_MS);
}

TEST_F(roce_dial, hasty_neighbour_on_a_slow_path)
{
	struct end *end = &self->end, hasty = *end;

	ASSERT_EQ(0, open_watched(end, IPV4, 2 * KEEPALIVE_MS));
	if (!on_peer)
		ASSERT_EQ(0, link_delay(RXE, 400));
	/* The round trip is longer than its keepalive time, so it may well be cut itself. */
	ASSERT_EQ(0, open_watched(&hasty, IPV4, RDMA_EXT_KEEPALIVE_MIN_MS));
	expect_healthy(_metadata, end, 2 * WATCH_MS);
	end_close(&hasty);
}

/* rxe spreads its QPs, and not their flow labels, over ECMP paths. */
TEST_F(roce_dial, the_probes_path_dies)
{
	struct end *end = &self->end;

	ASSERT_EQ(0, open_watched(end, IPV6, KEEPALIVE_MS));
	ASSERT_FALSE(ucma_pending(end->id.fd, 500));
	if (on_peer)
		ASSERT_EQ(0, filter_drop("input", IS_GET));
	MEET();
	expect_healthy(_metadata, end, WATCH_MS);
}

/* The QP's entry in the GID table is dead, so both ends must hear, a stock peer too. */
TEST_F(roce_dial, address_goes_and_returns)
{
	struct end *end = &self->end;

	ASSERT_EQ(0, open_watched(end, IPV4, 2 * KEEPALIVE_MS));
	if (!on_peer) {
		ASSERT_FALSE(ucma_pending(end->id.fd, 500));
		topo_ip("address delete " RXE_IP4 "/24 dev rxe0_net\n"
			"address add " RXE_IP4 "/24 dev rxe0_net");
	}
	EXPECT_TRUE(end_gets(end, EV_DISCONNECTED, on_peer ? 0 : -ETIMEDOUT));
	MEET();
}

/* Like mlx4 with SR-IOV, it takes only a SIDR_REQ with its GID at byte 56 of the data. */
TEST_F(roce_dial, peer_ignores_echo_requests)
{
	struct end *end = &self->end;

	if (on_peer) {
		ASSERT_EQ(0, filter_drop("input", IS_GET));
		ASSERT_EQ(0, filter_drop("input",
					 TO_QP1 " @th,352,16 0x17 @th,1088,32 != 0x0a010002"));
	}
	MEET();
	ASSERT_EQ(0, open_watched(end, IPV4, KEEPALIVE_MS));
	if (!on_peer)
		ASSERT_FALSE(ucma_pending(end->id.fd, WATCH_MS));
	MEET();
	if (on_peer)
		ASSERT_EQ(0, link_loss(RXE, 100));
	if (!on_peer)
		EXPECT_TRUE(end_gets(end, EV_DISCONNECTED, -ETIMEDOUT));
	MEET();
}

/* On 7.3 they would take places in a window that all of the port's handshakes share. */
TEST_F(roce_dial, a_peer_that_answers_gets_no_cm_messages)
{
	struct end *end = &self->end;
	long before;

	ASSERT_EQ(0, open_watched(end, IPV4, 4 * KEEPALIVE_MS));
	ASSERT_FALSE(ucma_pending(end->id.fd, KEEPALIVE_MS));
	before = file_read_long(SIDR_SENT);
	ASSERT_LE(0, before);
	ASSERT_FALSE(ucma_pending(end->id.fd, KEEPALIVE_MS));
	EXPECT_EQ(before, file_read_long(SIDR_SENT));
	MEET();
}

// SPDX-License-Identifier: GPL-2.0
/*
 * The waits of RDMA_OPTION_EXT on the guest under test, against a stock peer
 * and a blackhole. A server sets them on its listener. The topology is in pair.h.
 *
 * lab: peer timeout=900
 */
#include <rdma/rdma_cm_ext.h>

#include "fixture.h"

#define TIMEOUT_MS	1500
#define KEEPALIVE_MS	2000
/* How early a timer may seem to be, and how late it may be in a busy emulator. */
#define EARLY_MS	50
#define LATE_MS		2500

#define SYSCTL "/proc/sys/net/rdma_cm/"

/* Sets an option on the guest under test. Stock has none, which ends the case. */
#define SET_WAIT(end, option, ms) do {							\
	bool __stock = pair_differs("RDMA_OPTION_EXT_" #option);			\
											\
	if (!on_peer)									\
		ASSERT_EQ(__stock ? -ENOSYS : 0,					\
			  ucma_set_u32(end_first_id(end), RDMA_OPTION_EXT,		\
				       RDMA_OPTION_EXT_##option, ms));			\
	if (__stock)									\
		return;									\
} while (0)

/* Exactly one event of @type comes, between @from and @to ms after @start. */
static void times_out(struct __test_metadata *_metadata, struct end *end, int type, long start,
		      long from, long to)
{
	long elapsed;

	ASSERT_TRUE(end_gets(end, type, -ETIMEDOUT));
	elapsed = now_ms() - start;
	TH_LOG("after %ld ms", elapsed);
	EXPECT_LE(from - EARLY_MS, elapsed);
	EXPECT_GE(to + LATE_MS, elapsed);
	EXPECT_FALSE(ucma_pending(end->id.fd, 500));
}

/* Makes the QP first, so that its cost is not taken for the timer's. */
static void connect_times_out(struct __test_metadata *_metadata, struct end *end)
{
	long start;

	end->qp = qp_create(end->id, IBV_QPT_RC);
	start = now_ms();
	ASSERT_EQ(0, end_connect(end, 0));
	times_out(_metadata, end, EV_UNREACHABLE, start, TIMEOUT_MS, TIMEOUT_MS);
}

TEST_F(dial, listener_never_answers)
{
	struct end *end = &self->end;

	SET_WAIT(end, CONNECT_TIMEOUT, TIMEOUT_MS);
	ASSERT_EQ(0, ends_prepare(end, IPV4));
	if (end->server) {
		ASSERT_EQ(0, end_take(end));
		end->qp = qp_create(end->id, IBV_QPT_RC);
	} else {
		connect_times_out(_metadata, end);
	}
	MEET();
	/* The answer comes too late: whether or not it can be sent, it is no event. */
	if (end->server && end->qp)
		end_accept(end, 0);
	MEET();
	if (!end->server)
		EXPECT_FALSE(ucma_pending(end->id.fd, 500));
}

TEST_F(dial, answer_in_time_stops_the_timer)
{
	struct end *end = &self->end;

	SET_WAIT(end, CONNECT_TIMEOUT, 2 * TIMEOUT_MS);
	ASSERT_EQ(0, ends_open(end));
	EXPECT_FALSE(ucma_pending(end->id.fd, 2 * TIMEOUT_MS + 500));
	MEET();
	EXPECT_EQ(0, ends_transfer(end));
}

/* Not on siw, which blocks in its own TCP connect. */
TEST_F(roce_dial, connect_into_a_blackhole)
{
	struct end *end = &self->end;

	SET_WAIT(end, CONNECT_TIMEOUT, TIMEOUT_MS);
	ASSERT_EQ(0, ends_prepare(end, IPV4));
	if (end->server)
		return;
	ASSERT_EQ(0, link_loss(RXE, 100));
	connect_times_out(_metadata, end);
}

TEST_F(roce_serve, accept_into_a_blackhole)
{
	struct end *end = &self->end;
	long start;

	SET_WAIT(end, CONNECT_TIMEOUT, 2 * TIMEOUT_MS);
	ASSERT_EQ(0, ends_prepare(end, IPV4));
	ASSERT_EQ(0, end->server ? end_take(end) : end_connect(end, 0));
	if (on_peer)
		return;
	end->qp = qp_create(end->id, IBV_QPT_RC);
	ASSERT_EQ(0, link_loss(RXE, 100));
	start = now_ms();
	ASSERT_EQ(0, end_accept(end, 0));
	times_out(_metadata, end, EV_UNREACHABLE, start, 2 * TIMEOUT_MS, 2 * TIMEOUT_MS);
}

/* The last answer came a little before @start, and the silence has begun by now. */
static void falls_silent(struct __test_metadata *_metadata, struct end *end, long start)
{
	times_out(_metadata, end, EV_DISCONNECTED, start, KEEPALIVE_MS / 2,
		  now_ms() - start + KEEPALIVE_MS);
}

/* Sets a default on the guest under test; an id takes it when it is created. */
static bool create_with_default(struct __test_metadata *_metadata, struct end *end,
				const char *path, int ms)
{
	bool stock = pair_differs(path);

	if (!on_peer) {
		EXPECT_EQ(stock ? -ENOENT : 0, file_write(path, "%d", ms));
		end_first_id(end);
		file_write(path, "0");
	}
	return !stock;
}

TEST_F(roce_dial, default_connect_timeout)
{
	struct end *end = &self->end;

	if (!create_with_default(_metadata, end, SYSCTL "connect_timeout_ms", TIMEOUT_MS))
		return;
	ASSERT_EQ(0, ends_prepare(end, IPV4));
	if (!end->server)
		connect_times_out(_metadata, end);
}

TEST_F(roce_dial, default_keepalive)
{
	struct end *end = &self->end;
	long start;

	if (!create_with_default(_metadata, end, SYSCTL "keepalive_ms", KEEPALIVE_MS))
		return;
	ASSERT_EQ(0, ends_open(end));
	if (on_peer)
		return;
	start = now_ms();
	ASSERT_EQ(0, link_loss(RXE, 100));
	falls_silent(_metadata, end, start);
}

TEST_F(each, disconnect_into_a_blackhole)
{
	struct end *end = &self->end;
	long start;

	SET_WAIT(end, CONNECT_TIMEOUT, 2 * TIMEOUT_MS);
	ASSERT_EQ(0, ends_open(end));
	if (on_peer)
		return;
	ASSERT_EQ(0, link_loss(end->transport, 100));
	start = now_ms();
	ASSERT_EQ(0, ucma_disconnect(end->id));
	if (end->transport == RXE) {
		times_out(_metadata, end, EV_DISCONNECTED, start, 2 * TIMEOUT_MS, 2 * TIMEOUT_MS);
		return;
	}
	/* siw reports its own close without waiting for the peer. */
	EXPECT_EQ(EV_DISCONNECTED, ucma_wait(end->id.fd, NULL, 2 * TIMEOUT_MS + LATE_MS));
	EXPECT_FALSE(ucma_pending(end->id.fd, 2 * TIMEOUT_MS + 500));
}

TEST_F(each, keepalive_link_down)
{
	struct end *end = &self->end;
	long start;

	SET_WAIT(end, KEEPALIVE, KEEPALIVE_MS);
	ASSERT_EQ(0, ends_open(end));
	if (on_peer)
		return;
	start = now_ms();
	ASSERT_EQ(0, link_set(end->transport, false));
	falls_silent(_metadata, end, start);
}

TEST_F(each, keepalive_silent_peer)
{
	struct end *end = &self->end;
	long start;

	SET_WAIT(end, KEEPALIVE, KEEPALIVE_MS);
	ASSERT_EQ(0, ends_open(end));
	start = now_ms();
	MEET();
	if (on_peer)
		ASSERT_EQ(0, link_loss(end->transport, 100));
	MEET();
	if (!on_peer)
		falls_silent(_metadata, end, start);
}

/* First the peer is merely idle, for twice the keepalive time; then the link flaps. */
TEST_F(each, keepalive_spares_an_idle_peer_and_a_flap)
{
	struct end *end = &self->end;

	SET_WAIT(end, KEEPALIVE, KEEPALIVE_MS);
	ASSERT_EQ(0, ends_open(end));
	if (!on_peer) {
		ASSERT_FALSE(ucma_pending(end->id.fd, 2 * KEEPALIVE_MS));
		ASSERT_EQ(0, link_set(end->transport, false));
		ASSERT_FALSE(ucma_pending(end->id.fd, 200));
		ASSERT_EQ(0, link_set(end->transport, true));
		ASSERT_FALSE(ucma_pending(end->id.fd, KEEPALIVE_MS * 3 / 2));
	}
	MEET();
	EXPECT_FALSE(ucma_pending(end->id.fd, 0));
	EXPECT_EQ(0, ends_transfer(end));
}

/* Sixteen connections to one peer cost no more probes than one. */
TEST_F(roce_dial, keepalive_probes_per_peer)
{
	const char *probes = "/sys/class/infiniband/rxe0/ports/1/hw_counters/rcvd_pkts";
	struct end ends[16];
	long sent[2];

	for (int i = 0; i < ARRAY_SIZE(ends); i++) {
		ends[i] = self->end;
		SET_WAIT(&ends[i], KEEPALIVE, KEEPALIVE_MS);
		ASSERT_EQ(0, ends_open(&ends[i]));
		if (i && i != ARRAY_SIZE(ends) - 1)
			continue;
		sent[!!i] = -file_read_long(probes);
		ASSERT_FALSE(ucma_pending(ends[i].id.fd, KEEPALIVE_MS));
		sent[!!i] += file_read_long(probes);
		MEET();
	}
	if (on_peer) {
		EXPECT_LT(0, sent[0]);
		EXPECT_GE(2 * sent[0] + 2, sent[1]);
	}
}

/* With the default timer, a hundred tries would take over a minute. */
TEST_F(roce, rnr_timer_paces_the_peer)
{
	const char *naks = "/sys/class/infiniband/rxe0/ports/1/hw_counters/rcvd_rnr_err";
	bool stock = pair_differs("RDMA_OPTION_EXT_MIN_RNR_TIMER");
	long before = file_read_long(naks);
	struct end *end = &self->end;
	const __u8 code_5ms = 18;

	if (!on_peer)
		ASSERT_EQ(stock ? -ENOSYS : 0,
			  ucma_set_u8(end_first_id(end), RDMA_OPTION_EXT,
				      RDMA_OPTION_EXT_MIN_RNR_TIMER, code_5ms));
	if (stock)
		return;
	ASSERT_EQ(0, ends_open(end));
	if (on_peer) {
		/* The first message takes the only receive. */
		ASSERT_EQ(0, qp_post_send(end->qp) ?: qp_complete(end->qp));
		ASSERT_EQ(0, qp_post_send(end->qp));
		ASSERT_TRUE(WAIT_FOR(file_read_long(naks) >= before + 100));
	}
	MEET();
	EXPECT_EQ(0, on_peer ? qp_complete(end->qp) : qp_post_recv(end->qp));
}

// SPDX-License-Identifier: GPL-2.0
/*
 * The IB CM's own timers, and a CONNECT_TIMEOUT that outlasts them, in a blackhole.
 * The waits take over a minute, so they run side by side. The topology is in pair.h.
 *
 * lab: peer timeout=400
 */
#include <rdma/rdma_cm_ext.h>

#include "fixture.h"

#define TRIES		16
#define RESPONSE_MS	4096
/* Each try's timer may run late by an eighth. */
#define LATE(ms)	((ms) * 9 / 8 + 2500)

/* How long ib_cm tries on this id's path; the packet life time differs between kernels. */
static long own_ms(struct cm_id id)
{
	struct rdma_ucm_query_route_resp route = {};

	ucma_query_route(id, &route);
	return TRIES * (RESPONSE_MS + (2L << route.ib_route[0].packet_life_time) / 256);
}

static void ends_in(struct __test_metadata *_metadata, struct end *end, int type, long start,
		    long from, long to)
{
	ASSERT_TRUE(ucma_pending(end->id.fd, start + to - now_ms()));
	TH_LOG("event %d after %ld ms", type, now_ms() - start);
	EXPECT_LE(from, now_ms() - start);
	EXPECT_TRUE(end_gets(end, type, -ETIMEDOUT));
}

/* https://github.com/ofiwg/libfabric/pull/5774 */
TEST_F(roce_dial, unanswered_connect_and_disconnect)
{
	struct end plain = self->end, patient = self->end, *leaving = &self->end;
	bool stock = pair_differs("RDMA_OPTION_EXT_CONNECT_TIMEOUT");
	long start, own, longer;

	link_pin_neighbour(RXE);
	ASSERT_EQ(0, ends_open(leaving));
	ASSERT_EQ(0, ends_prepare(&plain, IPV4));
	ASSERT_EQ(0, ends_prepare(&patient, IPV4));
	if (on_peer)
		return;
	own = own_ms(plain.id);
	longer = LATE(own) + 1000;
	ASSERT_EQ(stock ? -ENOSYS : 0, ucma_set_u32(patient.id, RDMA_OPTION_EXT,
						    RDMA_OPTION_EXT_CONNECT_TIMEOUT, longer));
	ASSERT_EQ(0, link_loss(RXE, 100));

	start = now_ms();
	ASSERT_EQ(0, ucma_connect(plain.id, ucma_param(fake_qpn(), NULL, 0)));
	ASSERT_EQ(0, ucma_connect(patient.id, ucma_param(fake_qpn(), NULL, 0)));
	ASSERT_EQ(0, ucma_disconnect(leaving->id));
	EXPECT_FALSE(ucma_pending(leaving->id.fd, own - 2500));
	ends_in(_metadata, &plain, EV_UNREACHABLE, start, own - 100, LATE(own));
	ends_in(_metadata, leaving, EV_DISCONNECTED, start, own - 100, LATE(own));
	ends_in(_metadata, &patient, EV_UNREACHABLE, start, (stock ? own : longer) - 100,
		stock ? LATE(own) : longer + 2500);
	EXPECT_FALSE(ucma_pending(patient.id.fd, QUIET_MS));
	EXPECT_FALSE(ucma_pending(plain.id.fd, 0));
}

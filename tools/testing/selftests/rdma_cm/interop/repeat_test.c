// SPDX-License-Identifier: GPL-2.0
/*
 * A bound on the handshake leaves room to repeat one lost message, against a stock
 * peer. The topology is in pair.h.
 *
 * lab: ours peer
 */
#include <rdma/rdma_cm_ext.h>

#include "../lib/filter.h"
#include "fixture.h"

#define BOUND_MS	3000
#define SYSCTL		"/proc/sys/net/rdma_cm/connect_timeout_ms"

/* The first such message to QP1. */
#define FIRST(attribute) CM_MESSAGES(attribute) " @th,104,24 1 numgen inc mod 100000 0"

static void lose_one(struct __test_metadata *_metadata, struct end *end, bool to_server,
		     const char *match)
{
	if (!on_peer) {
		ASSERT_EQ(0, file_write(SYSCTL, "%d", BOUND_MS));
		end_first_id(end);
		ASSERT_EQ(0, file_write(SYSCTL, "0"));
	}
	if (end->server == to_server)
		ASSERT_EQ(0, filter_drop("input", match));
	MEET();
	ASSERT_EQ(0, ends_open(end));
	if (end->server == to_server)
		EXPECT_EQ(1, filter_count());
	EXPECT_EQ(0, ends_transfer(end));
}

TEST_F(roce_dial, lost_req)
{
	lose_one(_metadata, &self->end, true, FIRST(0x10));
}

TEST_F(roce, lost_rep)
{
	lose_one(_metadata, &self->end, false, FIRST(0x13));
}

TEST_F(roce, lost_rtu)
{
	lose_one(_metadata, &self->end, true, FIRST(0x14));
}

// SPDX-License-Identifier: GPL-2.0
/*
 * The IW CM against a bare TCP socket, which decides how a reply is cut into segments.
 *
 *   siw0 - dummy 10.2.0.1
 *
 * lab: short
 */
#include "../lib/conn.h"
#include "../lib/harness.h"

#define MPA_HEADER_SIZE	20
#define MPA_DEPTHS_SIZE	4

/* Fails on any CM unless siw is mended; see scripts/lab/mend-siw. */
TEST(reject_in_one_segment_with_the_close)
{
	/* Rejected, enhanced, revision 2; then eight bytes: the depths, and our data. */
	static const char reply[] = "MPA ID Rep Frame\x30\2\0\x08\0\0\0\0busy";
	char rest[MPA_HEADER_SIZE - MPA_KEY_SIZE + MPA_DEPTHS_SIZE];
	struct conn conn = {};
	int peer = conn_dial_tcp(&conn, addr_ip(SIW_IP4, 7400));

	/* With data unread, the close would be a reset. */
	ASSERT_EQ(sizeof(rest), recv(peer, rest, sizeof(rest), MSG_WAITALL));
	ASSERT_EQ(sizeof(reply) - 1, send(peer, reply, sizeof(reply) - 1, MSG_MORE));
	close(peer);

	ASSERT_EQ(EV_REJECTED, ucma_next(conn.client.fd, &conn.reply));
	EXPECT_EQ(-ECONNRESET, (int)conn.reply.status);
	EXPECT_EQ(strlen("busy"), conn.reply.param.conn.private_data_len);
	EXPECT_STREQ("busy", (char *)conn.reply.param.conn.private_data);
	conn_close(&conn);
}

TEST_MAIN_WITH(topo_basic)

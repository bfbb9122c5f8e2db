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
	char request[MPA_HEADER_SIZE + MPA_DEPTHS_SIZE];
	int sock = socket(AF_INET, SOCK_STREAM, 0), peer;
	union addr addr = addr_ip(SIW_IP4, 0);
	struct conn conn = {};

	ASSERT_EQ(0, bind(sock, &addr.sa, addr_size(addr)));
	ASSERT_EQ(0, listen(sock, 1));
	ASSERT_EQ(0, getsockname(sock, &addr.sa, &(socklen_t){ sizeof(addr) }));
	ASSERT_EQ(0, conn_start(&conn, NO_ADDR, addr));
	peer = accept(sock, NULL, NULL);
	ASSERT_EQ(sizeof(request), recv(peer, request, sizeof(request), MSG_WAITALL));
	ASSERT_EQ(sizeof(reply) - 1, send(peer, reply, sizeof(reply) - 1, MSG_MORE));
	close(peer);

	ASSERT_EQ(EV_REJECTED, ucma_next(conn.client.fd, &conn.reply));
	EXPECT_EQ(-ECONNRESET, (int)conn.reply.status);
	EXPECT_EQ(strlen("busy"), conn.reply.param.conn.private_data_len);
	EXPECT_STREQ("busy", (char *)conn.reply.param.conn.private_data);
	conn_close(&conn);
}

TEST_MAIN_WITH(topo_basic)

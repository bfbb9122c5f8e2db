/* SPDX-License-Identifier: GPL-2.0 */
/* For the tests of recovery: breaking things, and what rdmacm then says. */
#ifndef SELFTESTS_RDMA_CM_RECOVERY_H
#define SELFTESTS_RDMA_CM_RECOVERY_H

#include "../lib/ext.h"
#include "../lib/filter.h"

/* How many records of "rdmacm @command port N" have @text in their JSON, which has no spaces. */
static inline int said(const char *command, union addr service, const char *text)
{
	const char *json = run_output("rdmacm -j %s port %u", command, addr_port(service));
	int count = 0;

	for (const char *at = json; at && (at = strstr(at, text)); at++)
		count++;
	return json ? count : -1;
}

#define REASON(name)	"\"reason\":\"" name "\""
#define HOW(name)	"\"how\":\"" name "\""

static inline int set_keepalive(struct cm_id id, __u32 ms)
{
	return ucma_set_u32(id, RDMA_OPTION_EXT, RDMA_OPTION_EXT_KEEPALIVE, ms);
}

#define DREQS	CM_MESSAGES(0x15)

/* Connects with a given QP number, as a client does that has rebooted. */
static inline int dial_with(struct conn *conn, union addr src, union addr dst, __u32 qpn)
{
	int err;

	if (!conn->client.fd)
		conn->client = ucma_new(RDMA_PS_TCP);
	err = resolve_route(conn->client, src, dst);
	return err ? err : ucma_connect(conn->client, ucma_param(qpn, "again", 6));
}

static inline void meets_old_connection(struct __test_metadata *_metadata, struct conn *old,
					struct conn *conn, struct cm_id listener, union addr src)
{
	union addr dst = ucma_src(listener);
	__u32 qpn = fake_qpn();

	ASSERT_EQ(0, dial_with(old, src, dst, qpn));
	ASSERT_EQ(0, conn_take(old, listener));
	ASSERT_EQ(0, conn_accept(old));
	ASSERT_LE(0, ucma_migrate(&old->server, ucma_open()));

	ASSERT_EQ(0, dial_with(conn, src, dst, qpn));
	ASSERT_EQ(0, expect_event(old->client.fd, EV_DISCONNECTED, NULL));
	/* Until this answer, a stock server refuses each new try too. */
	usleep(100000);
	ASSERT_EQ(0, ucma_disconnect(old->client));
	ASSERT_EQ(0, conn_take(conn, listener));
	EXPECT_STREQ("again", (char *)conn->request.param.conn.private_data);
	EXPECT_EQ(0, conn_accept(conn));
	EXPECT_EQ(0, expect_event(old->server.fd, EV_DISCONNECTED, NULL));
	EXPECT_FALSE(ucma_pending(listener.fd, 10000));
	EXPECT_FALSE(ucma_pending(conn->client.fd, 0));
}

#endif

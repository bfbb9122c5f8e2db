// SPDX-License-Identifier: GPL-2.0
/*
 * Sizes and ranges of the RDMA_OPTION_EXT options and their sysctls, and the RNR timer.
 *
 *   rxe0 - dummy 10.1.0.1      siw0 - dummy 10.2.0.1
 *
 * lab: sample
 */
#include "ext.h"

#include <sched.h>

TEST(sizes)
{
	static const struct {
		__u32 size;
		union {
			__u8 bytes[128];
			__u32 number;
			struct rdma_ext_device device;
		};
	} options[] = {
		[RDMA_OPTION_EXT_QP_TYPE] = { 4, { .number = IBV_QPT_RC } },
		[RDMA_OPTION_EXT_DEVICE] = { 68, { .device = { "rxe0" } } },
		[RDMA_OPTION_EXT_CONNECT_TIMEOUT] = { 4, { .number = 1000 } },
		[RDMA_OPTION_EXT_KEEPALIVE] = { 4, { .number = 1000 } },
		[RDMA_OPTION_EXT_MIN_RNR_TIMER] = { 1, { .bytes = { 1 } } },
		[RDMA_OPTION_EXT_PERSIST] = { 4, { .number = 1 } },
	};
	bool stock = differs_on_stock("RDMA_OPTION_EXT exists");
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	int klog = klog_open();

	needs_own_machine("a device named rxe0");
	for (__u32 name = 0; name < ARRAY_SIZE(options); name++) {
		for (__u32 len = 0; len <= sizeof(options[name].bytes); len++) {
			int wanted = len == options[name].size ? 0 : -EINVAL;

			ASSERT_EQ(stock ? -ENOSYS : wanted,
				  ucma_set_option(id, RDMA_OPTION_EXT, name, options[name].bytes,
						  len))
				TH_LOG("option %u, length %u", name, len);
		}
		EXPECT_EQ(-EFAULT, ucma_set_option(id, RDMA_OPTION_EXT, name, NULL,
						   options[name].size));
	}
	EXPECT_EQ(-ENOSYS, ucma_set_u32(id, RDMA_OPTION_EXT, ARRAY_SIZE(options), 0));
	EXPECT_EQ(-ENOSYS, ucma_set_u32(id, RDMA_OPTION_EXT, ~0U, 0));
	EXPECT_EQ(0, klog_count(klog));
}

TEST(ranges_of_the_waits)
{
	static const struct {
		__u32 value;
		int connect, keepalive;
	} cases[] = {
		{ 0, 0, 0 },
		{ 1, 0, -EINVAL },
		{ RDMA_EXT_KEEPALIVE_MIN_MS - 1, 0, -EINVAL },
		{ RDMA_EXT_KEEPALIVE_MIN_MS, 0, 0 },
		{ RDMA_EXT_WAIT_MAX_MS, 0, 0 },
		{ RDMA_EXT_WAIT_MAX_MS + 1, -EINVAL, -EINVAL },
		{ ~0U, -EINVAL, -EINVAL },
	};
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	if (stock_lacks(_metadata, RDMA_OPTION_EXT_CONNECT_TIMEOUT))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(cases[i].connect, ucma_set_u32(id, RDMA_OPTION_EXT,
							 RDMA_OPTION_EXT_CONNECT_TIMEOUT,
							 cases[i].value));
		EXPECT_EQ(cases[i].keepalive, ucma_set_u32(id, RDMA_OPTION_EXT,
							   RDMA_OPTION_EXT_KEEPALIVE,
							   cases[i].value));
	}
}

TEST(defaults_belong_to_a_namespace)
{
	const char *timeout = "/proc/sys/net/rdma_cm/connect_timeout_ms";
	const char *keepalive = "/proc/sys/net/rdma_cm/keepalive_ms";

	changes_machine("make a namespace");
	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	if (differs_on_stock("net.rdma_cm exists")) {
		EXPECT_EQ(-ENOENT, file_write(timeout, "1"));
		return;
	}
	EXPECT_EQ(0, file_write(timeout, "1"));
	EXPECT_EQ(0, file_write(keepalive, "%d", RDMA_EXT_KEEPALIVE_MIN_MS));
	EXPECT_EQ(-EINVAL, file_write(timeout, "-1"));
	EXPECT_EQ(-EINVAL, file_write(timeout, "%d", RDMA_EXT_WAIT_MAX_MS + 1));
	EXPECT_EQ(-EINVAL, file_write(keepalive, "%d", RDMA_EXT_KEEPALIVE_MIN_MS - 1));
	EXPECT_EQ(-EINVAL, file_write(keepalive, "%d", RDMA_EXT_WAIT_MAX_MS + 1));
	EXPECT_EQ(-EINVAL, file_write(keepalive, "soon"));
	EXPECT_EQ(1, file_read_long(timeout));
	EXPECT_EQ(RDMA_EXT_KEEPALIVE_MIN_MS, file_read_long(keepalive));
	topo_enter(NULL);
	EXPECT_EQ(0, file_read_long(timeout));
	EXPECT_EQ(0, file_read_long(keepalive));
}

static int set_rnr_timer(struct cm_id id, __u8 code)
{
	return ucma_set_u8(id, RDMA_OPTION_EXT, RDMA_OPTION_EXT_MIN_RNR_TIMER, code);
}

static int rnr_timer_of(struct qp *qp)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	return -ibv_query_qp(qp->qp, &attr, IBV_QP_MIN_RNR_TIMER, &init) ?: attr.min_rnr_timer;
}

TEST(rnr_timer)
{
	const char *naks = "/sys/class/infiniband/rxe0/ports/1/hw_counters/rcvd_rnr_err";
	struct cm_id listener = listener_new(RDMA_PS_TCP, RXE_IP4, 0);
	struct conn conn = { IBV_QPT_RC, ucma_new(RDMA_PS_TCP) };
	long before = file_read_long(naks), start;
	const __u8 code_5ms = 18;

	if (stock_lacks(_metadata, RDMA_OPTION_EXT_MIN_RNR_TIMER))
		return;
	EXPECT_EQ(-EINVAL, set_rnr_timer(ucma_new(RDMA_PS_UDP), 1));
	ASSERT_EQ(0, set_rnr_timer(conn.client, 31));
	EXPECT_EQ(-EINVAL, set_rnr_timer(conn.client, 32));
	ASSERT_EQ(0, conn_start(&conn, NO_ADDR, ucma_src(listener)));
	ASSERT_EQ(0, conn_take(&conn, listener));
	ASSERT_EQ(0, set_rnr_timer(conn.server, code_5ms));
	ASSERT_EQ(0, conn_accept(&conn));
	EXPECT_EQ(-EINVAL, set_rnr_timer(conn.client, 1));
	EXPECT_EQ(-EINVAL, set_rnr_timer(conn.server, 1));
	EXPECT_EQ(31, rnr_timer_of(conn.client_qp));
	EXPECT_EQ(code_5ms, rnr_timer_of(conn.server_qp));

	/* By default a hundred tries would take over a minute. */
	start = now_ms();
	ASSERT_EQ(0, qp_post_send(conn.client_qp));
	ASSERT_TRUE(WAIT_FOR(file_read_long(naks) >= before + 100));
	TH_LOG("100 RNR waits took %ld ms", now_ms() - start);
	ASSERT_EQ(0, qp_post_recv(conn.server_qp));
	EXPECT_EQ(0, qp_complete(conn.client_qp));
}

/* Generous waits must not disturb a healthy connection. */
TEST_F(each, all_options_at_once)
{
	struct conn *conn = &self->conn;
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	if (stock_lacks(_metadata, RDMA_OPTION_EXT_KEEPALIVE))
		return;
	ASSERT_EQ(0, set_qp_type(id, IBV_QPT_RC));
	ASSERT_EQ(0, set_device(id, variant->device, variant->port));
	ASSERT_EQ(0, set_rnr_timer(id, 12));
	ASSERT_EQ(0, ucma_set_u32(id, RDMA_OPTION_EXT, RDMA_OPTION_EXT_CONNECT_TIMEOUT,
				  RDMA_EXT_WAIT_MAX_MS));
	ASSERT_EQ(0, ucma_set_u32(id, RDMA_OPTION_EXT, RDMA_OPTION_EXT_KEEPALIVE,
				  RDMA_EXT_WAIT_MAX_MS));
	conn->qp_type = IBV_QPT_RC;
	conn->client = id;
	ASSERT_EQ(0, conn_open(conn, self->listener, NO_ADDR, self->dst));
	EXPECT_EQ(0, conn_transfer(conn));
	EXPECT_FALSE(ucma_pending(id.fd, QUIET_MS));
}

TEST_MAIN_WITH(topo_basic)

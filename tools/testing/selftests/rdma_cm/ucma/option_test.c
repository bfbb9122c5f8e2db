// SPDX-License-Identifier: GPL-2.0
/*
 * The standard options, and the configfs defaults that they override.
 *
 *   rxe0 - dummy 10.1.0.1      siw0 - dummy 10.2.0.1
 */
#include "../lib/transports.h"

#include <sys/stat.h>

#define CONFIGFS	"/sys/kernel/config/rdma_cm"
#define DEFAULT_TOS	CONFIGFS "/rxe0/ports/1/default_roce_tos"
#define DEFAULT_MODE	CONFIGFS "/rxe0/ports/1/default_roce_mode"

static int traffic_class(struct cm_id id)
{
	struct ib_uverbs_qp_attr attr;

	return ucma_init_qp_attr(id, IBV_QPS_RTR, &attr) ?: attr.ah_attr.grh.traffic_class;
}

static int ack_timeout(struct cm_id id)
{
	struct ib_uverbs_qp_attr attr;

	return ucma_init_qp_attr(id, IBV_QPS_RTS, &attr) ?: attr.timeout;
}

TEST(sizes_and_names)
{
	static const __u32 sizes[] = {
		[RDMA_OPTION_ID_TOS] = 1,
		[RDMA_OPTION_ID_REUSEADDR] = 4,
		[RDMA_OPTION_ID_AFONLY] = 4,
		[RDMA_OPTION_ID_ACK_TIMEOUT] = 1,
	};
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	const __u64 value = 1;
	int klog = klog_open();

	for (__u32 name = 0; name < ARRAY_SIZE(sizes); name++) {
		for (__u32 len = 0; len <= sizeof(value); len++)
			EXPECT_EQ(len == sizes[name] ? 0 : -EINVAL,
				  ucma_set_option(id, RDMA_OPTION_ID, name, &value, len));
		EXPECT_EQ(-EFAULT, ucma_set_option(id, RDMA_OPTION_ID, name, NULL, sizes[name]));
		EXPECT_EQ(-EINVAL, ucma_set_option(id, RDMA_OPTION_ID, name, &value, ~0U));
	}
	EXPECT_EQ(-ENOSYS, ucma_set_u32(id, RDMA_OPTION_ID, ARRAY_SIZE(sizes), 1));
	EXPECT_EQ(-ENOSYS, ucma_set_u32(id, RDMA_OPTION_IB, 0, 1));
	EXPECT_EQ(-ENOSYS, ucma_set_u32(id, RDMA_OPTION_IB + 1, 0, 1));
	EXPECT_EQ(0, klog_count(klog));
}

TEST_F(each, tos_and_ack_timeout_do_no_harm)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	struct conn *conn = &self->conn;

	conn->qp_type = IBV_QPT_RC;
	conn->client = ucma_new(RDMA_PS_TCP);
	ASSERT_EQ(0, ucma_set_u8(listener, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, 0x20));
	ASSERT_EQ(0, ucma_set_u8(conn->client, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, 0x60));
	ASSERT_EQ(0, ucma_set_u8(conn->client, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, 19));
	ASSERT_EQ(0, listen_on(listener, addr_ip(variant->ip4, 0), 0));
	ASSERT_EQ(0, conn_open(conn, listener, NO_ADDR, ucma_src(listener)));
	EXPECT_EQ(0, conn_transfer(conn));
}

TEST(ack_timeout_option)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, RXE_IP4, 0);
	struct conn conn = { .client = ucma_new(RDMA_PS_TCP) };
	struct rdma_ucm_query_route_resp route;

	needs_roce();
	EXPECT_EQ(-EINVAL, ucma_set_u8(ucma_new(RDMA_PS_UDP), RDMA_OPTION_ID,
				       RDMA_OPTION_ID_ACK_TIMEOUT, 14));
	ASSERT_EQ(0, ucma_set_u8(listener, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, 5));
	ASSERT_EQ(0, ucma_set_u8(conn.client, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, 18));
	ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, ucma_src(listener)));
	ASSERT_EQ(0, ucma_query_route(conn.client, &route));
	EXPECT_EQ(17, route.ib_route[0].packet_life_time);
	EXPECT_EQ(18, ack_timeout(conn.client));
	/* A child goes by the request, not by its listener. */
	EXPECT_GE(ack_timeout(conn.server), 18);
	ASSERT_EQ(0, ucma_set_u8(conn.server, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, 9));
	EXPECT_EQ(9, ack_timeout(conn.server));
}

/* On a kernel with UBSAN, stock fails this with a report from ib_cm. */
TEST(huge_ack_timeout_stays_out_of_the_log)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, RXE_IP4, 0);
	struct conn conn = { .client = ucma_new(RDMA_PS_TCP) };
	__u8 timeout = DIFFERS("the packet life time is bounded", 255, 31);
	int klog = klog_open();

	ASSERT_EQ(0, ucma_set_u8(conn.client, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, timeout));
	EXPECT_EQ(0, conn_open(&conn, listener, NO_ADDR, ucma_src(listener)));
	EXPECT_EQ(0, klog_count(klog));
}

FIXTURE(configfs) {
	struct cm_id listener;
};

FIXTURE_SETUP(configfs)
{
	changes_machine("change a setting");
	ASSERT_EQ(0, mkdir(CONFIGFS "/rxe0", 0755));
	self->listener = listener_new(RDMA_PS_TCP, RXE_IP4, 0);
}

FIXTURE_TEARDOWN(configfs)
{
	EXPECT_EQ(0, file_write(DEFAULT_TOS, "0"));
	EXPECT_EQ(0, rmdir(CONFIGFS "/rxe0"));
}

TEST_F(configfs, values)
{
	EXPECT_EQ(-1, mkdir(CONFIGFS "/nonesuch", 0755));
	EXPECT_EQ(ENODEV, errno);
	EXPECT_NE(0, access(CONFIGFS "/rxe0/ports/2", F_OK));

	EXPECT_STREQ("RoCE v2", file_read(DEFAULT_MODE));
	EXPECT_EQ(0, file_write(DEFAULT_MODE, "RoCE v2\n"));
	EXPECT_EQ(-EINVAL, file_write(DEFAULT_MODE, "IB/RoCE v1"));
	EXPECT_EQ(-EINVAL, file_write(DEFAULT_MODE, "RoCE v3"));
	EXPECT_STREQ("RoCE v2", file_read(DEFAULT_MODE));

	EXPECT_STREQ("0", file_read(DEFAULT_TOS));
	EXPECT_EQ(0, file_write(DEFAULT_TOS, "0x68\n"));
	EXPECT_EQ(-ERANGE, file_write(DEFAULT_TOS, "256"));
	EXPECT_EQ(-EINVAL, file_write(DEFAULT_TOS, "-1"));
	EXPECT_EQ(-EINVAL, file_write(DEFAULT_TOS, "high"));
	ASSERT_EQ(0, rmdir(CONFIGFS "/rxe0"));
	ASSERT_EQ(0, mkdir(CONFIGFS "/rxe0", 0755));
	EXPECT_STREQ("104", file_read(DEFAULT_TOS));
}

/* Both directions use the client's class: its own, or else the port's default. */
TEST_F(configfs, tos)
{
	static const int own[] = { -1, 0, 0x20 };

	ASSERT_EQ(0, file_write(DEFAULT_TOS, "104"));
	ASSERT_EQ(0, ucma_set_u8(self->listener, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, 0xc0));
	for (size_t i = 0; i < ARRAY_SIZE(own); i++) {
		struct conn conn = { .client = ucma_new(RDMA_PS_TCP) };
		int wanted = own[i] < 0 ? 104 : own[i];

		if (own[i] >= 0)
			ASSERT_EQ(0, ucma_set_u8(conn.client, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS,
						 own[i]));
		ASSERT_EQ(0, conn_open(&conn, self->listener, NO_ADDR, ucma_src(self->listener)));
		EXPECT_EQ(wanted, traffic_class(conn.client));
		EXPECT_EQ(wanted, traffic_class(conn.server));
		conn_close(&conn);
	}
}

TEST(configfs_directory_outlives_its_device)
{
	const char *tos = CONFIGFS "/rxe9/ports/1/default_roce_tos";

	topo_rdma_add("rxe9", "rxe", "plain0");
	ASSERT_EQ(0, mkdir(CONFIGFS "/rxe9", 0755));
	EXPECT_EQ(0, file_write(tos, "8"));
	topo_rdma_del("rxe9");
	EXPECT_EQ(-ENODEV, file_write(tos, "16"));
	EXPECT_EQ(NULL, file_read("%s", tos));
	topo_rdma_add("rxe9", "rxe", "plain0");
	EXPECT_EQ(0, file_read_long(tos));
	EXPECT_EQ(0, rmdir(CONFIGFS "/rxe9"));
	topo_rdma_del("rxe9");
}

TEST(service_level_on_a_vlan)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	struct rdma_ucm_query_route_resp route;

	/* A TOS of 0x10 is socket priority 6. */
	topo_ip("link add link rxe0_net name vlan7 up type vlan id 7 egress-qos-map 6:5\n"
		"address add 10.7.0.1/24 dev vlan7");
	ASSERT_TRUE(WAIT_FOR(topo_has_gid("rxe0", "10.7.0.1")));
	ASSERT_EQ(0, ucma_set_u8(id, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, 0x10));
	ASSERT_EQ(0, resolve_route(id, NO_ADDR, addr_ip("10.7.0.1", 1)));
	ASSERT_EQ(0, ucma_query_route(id, &route));
	EXPECT_EQ(5, route.ib_route[0].sl);
}

TEST_MAIN_WITH(topo_basic)

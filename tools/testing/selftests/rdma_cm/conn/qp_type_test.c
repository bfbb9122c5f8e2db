// SPDX-License-Identifier: GPL-2.0
/*
 * UC in the TCP port space.
 *
 *   rxe0 - dummy 10.1.0.1      siw0 - dummy 10.2.0.1
 *
 * lab: short
 */
#include "ext.h"

static struct cm_id typed_id(struct __test_metadata *_metadata, __u32 type)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, set_qp_type(id, type));
	return id;
}

TEST(created_as_uc)
{
	struct conn conn = { .qp_type = IBV_QPT_UC };
	struct cm_id listener;

	ASSERT_EQ(0, ucma_create(ucma_open(), 1, RDMA_PS_TCP, IBV_QPT_UC, &listener));
	ASSERT_EQ(0, ucma_create(ucma_open(), 1, RDMA_PS_TCP, IBV_QPT_UC, &conn.client));
	ASSERT_EQ(0, listen_on(listener, addr_ip(RXE_IP4, 0), 0));
	if (differs_on_stock("an id created as UC is not turned into RC")) {
		EXPECT_EQ(-EINVAL, conn_open(&conn, listener, NO_ADDR, ucma_src(listener)));
		return;
	}
	ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, ucma_src(listener)));
	EXPECT_EQ(0, conn_transfer(&conn));
}

/* Old libraries leave the field 0, and any other type has always meant RC here. */
TEST(other_types_stay_rc)
{
	static const __u8 types[] = { 0, IBV_QPT_UD, IBV_QPT_XRC_SEND, 0xff };
	struct cm_id listener = listener_new(RDMA_PS_TCP, RXE_IP4, 0);

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		struct conn conn = {};

		ASSERT_EQ(0, ucma_create(ucma_open(), 1, RDMA_PS_TCP, types[i], &conn.client));
		EXPECT_EQ(0, conn_open(&conn, listener, NO_ADDR, ucma_src(listener)));
		conn_close(&conn);
	}
}

TEST(listener_gets_only_its_type)
{
	if (stock_lacks(_metadata, RDMA_OPTION_EXT_QP_TYPE))
		return;
	for (__u32 wanted = IBV_QPT_RC; wanted <= IBV_QPT_UC; wanted++) {
		struct cm_id listener = typed_id(_metadata, wanted);

		/* A wildcard also covers siw0, which has no UC. */
		ASSERT_EQ(0, listen_on(listener, addr_ip("0.0.0.0", 0), 0));
		for (__u32 type = IBV_QPT_RC; type <= IBV_QPT_UC; type++) {
			struct conn conn = { .qp_type = type, .client = typed_id(_metadata, type) };

			ASSERT_EQ(type == wanted ? 0 : REJ_CONSUMER,
				  conn_open(&conn, listener, NO_ADDR, addr_at(RXE_IP4, listener)));
			if (type == wanted)
				EXPECT_EQ(0, conn_transfer(&conn));
			conn_close(&conn);
		}
	}
}

TEST(no_uc_on_the_iw_cm)
{
	struct cm_id id, wildcard;
	struct conn conn = {};

	if (stock_lacks(_metadata, RDMA_OPTION_EXT_QP_TYPE))
		return;
	id = typed_id(_metadata, IBV_QPT_UC);
	EXPECT_EQ(-EOPNOTSUPP, listen_on(id, addr_ip(SIW_IP4, 0), 0));
	id = typed_id(_metadata, IBV_QPT_UC);
	EXPECT_EQ(-EOPNOTSUPP, resolve_route(id, NO_ADDR, addr_ip(SIW_IP4, 1)) ?:
			       ucma_connect(id, ucma_param(1, NULL, 0)));

	wildcard = typed_id(_metadata, IBV_QPT_UC);
	ASSERT_EQ(0, ucma_listen(wildcard, 0));
	EXPECT_EQ(-ECONNREFUSED, conn_open(&conn, wildcard, NO_ADDR, addr_at(SIW_IP4, wildcard)));
}

TEST(refusals_leave_the_type_alone)
{
	static const __u32 bad[] = { 0, 1, IBV_QPT_UD, IBV_QPT_XRC_SEND, 0x100 | IBV_QPT_UC, ~0U };
	struct cm_id listener = listener_new(RDMA_PS_TCP, RXE_IP4, 0);
	struct conn conn = { .client = ucma_new(RDMA_PS_TCP) };

	if (stock_lacks(_metadata, RDMA_OPTION_EXT_QP_TYPE))
		return;
	EXPECT_EQ(-EINVAL, set_qp_type(ucma_new(RDMA_PS_UDP), IBV_QPT_UC));
	EXPECT_EQ(-EINVAL, set_qp_type(listener, IBV_QPT_UC));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(-EINVAL, set_qp_type(conn.client, bad[i]));
	ASSERT_EQ(0, ucma_bind(conn.client, addr_ip("0.0.0.0", 0)));
	EXPECT_EQ(-EINVAL, set_qp_type(conn.client, IBV_QPT_UC));
	EXPECT_EQ(0, conn_open(&conn, listener, NO_ADDR, ucma_src(listener)));
}

TEST_MAIN_WITH(topo_basic)

// SPDX-License-Identifier: GPL-2.0
/*
 * A connection and a SIDR request where a LID alone is not the address: with a GRH,
 * as if through a router, and on Omni-Path.
 *
 *   ibsim0/1 --- ibsim1/1
 */
#include "fabric.h"

#define PORT		7000
#define SERVER_QPN	0x123456

FIXTURE(address) {
	struct conn conn;
};

FIXTURE_VARIANT(address) {
	int hop_limit;
	bool opa, extended;
};

FIXTURE_VARIANT_ADD(address, grh) { .hop_limit = 1 };
FIXTURE_VARIANT_ADD(address, routed) { .hop_limit = 64 };
FIXTURE_VARIANT_ADD(address, opa) { .opa = true };
FIXTURE_VARIANT_ADD(address, opa_extended) { .opa = true, .extended = true };

static bool has_route(const char *from, const char *to)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	int ret = resolve_route(id, gid_addr(from, 0), gid_addr(to, PORT));

	close(id.fd);
	return !ret;
}

FIXTURE_SETUP(address)
{
	if (variant->opa)
		ibsim_load_opa(variant->extended);
	else
		ibsim_load();
	ibsim_set("path/hop_limit", variant->hop_limit);
	/* ib_sa refuses extended LIDs until it has read the SA's answer. */
	ASSERT_TRUE(WAIT_FOR(has_route(NEAR_GID, FAR_GID)));
}

/* In the parent, so that it runs after a failed assertion too. */
FIXTURE_TEARDOWN_PARENT(address)
{
	EXPECT_EQ(0, ibsim_remove());
}

/* User space sees 16 bits of a LID, or a longer one in the GID. */
static __u32 destination_of(struct cm_id id, bool extended)
{
	struct ibv_path_record path = path_of(id);

	return extended ? (__u32)be64toh(path.dgid.global.interface_id) : be16toh(path.dlid);
}

static void connects_and_disconnects(struct __test_metadata *_metadata, struct conn *conn,
				     bool extended, bool global)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, listen_on(listener, gid_addr(FAR_GID, PORT), 1));
	ASSERT_EQ(0, conn_open(conn, listener, gid_addr(NEAR_GID, 0), gid_addr(FAR_GID, PORT)));
	EXPECT_EQ(extended ? IBSIM_EXTENDED_LID(1, 1) : IBSIM_LID(1, 1),
		  destination_of(conn->client, extended));
	EXPECT_EQ(extended ? IBSIM_EXTENDED_LID(0, 1) : IBSIM_LID(0, 1),
		  destination_of(conn->server, extended));
	EXPECT_EQ(global, qp_attr_of(conn->client, IBV_QPS_RTR).ah_attr.is_global);
	EXPECT_EQ(global, qp_attr_of(conn->server, IBV_QPS_RTR).ah_attr.is_global);

	ASSERT_EQ(0, ucma_disconnect(conn->server));
	ASSERT_EQ(0, expect_event(conn->client.fd, EV_DISCONNECTED, NULL));
	ASSERT_EQ(0, ucma_disconnect(conn->client));
	EXPECT_EQ(0, expect_event(conn->server.fd, EV_DISCONNECTED, NULL));
}

/* This answer is addressed from the packet, not from the path in it. */
static void refuses_an_unknown_service(struct __test_metadata *_metadata, struct conn *conn)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);

	EXPECT_EQ(REJ_INVALID_SERVICE_ID, conn_open(conn, listener, gid_addr(NEAR_GID, 0),
						    gid_addr(FAR_GID, PORT + 1)));
}

static void resolves_a_datagram_service(struct __test_metadata *_metadata, struct conn *conn)
{
	union addr dst = addr_ib(FAR_GID, RDMA_PS_UDP, PORT);
	struct cm_id listener = ucma_new(RDMA_PS_UDP);

	conn->client = ucma_new(RDMA_PS_UDP);
	ASSERT_EQ(0, listen_on(listener, dst, 1));
	ASSERT_EQ(0, resolve_route(conn->client, addr_ib(NEAR_GID, RDMA_PS_UDP, 0), dst));
	ASSERT_EQ(0, ucma_connect(conn->client, ucma_param(0, NULL, 0)));
	ASSERT_EQ(0, conn_take(conn, listener));
	ASSERT_EQ(0, ucma_accept(conn->server, ucma_param(SERVER_QPN, NULL, 0)));
	ASSERT_EQ(0, expect_event(conn->client.fd, EV_ESTABLISHED, &conn->reply));
	EXPECT_EQ(SERVER_QPN, conn->reply.param.ud.qp_num);
}

/* One case, because each loads the simulator anew. */
TEST_F(address, carries_every_exchange)
{
	connects_and_disconnects(_metadata, &self->conn, variant->extended,
				 variant->hop_limit || variant->extended);
	conn_close(&self->conn);
	refuses_an_unknown_service(_metadata, &self->conn);
	conn_close(&self->conn);
	resolves_a_datagram_service(_metadata, &self->conn);
}

TEST_MAIN_WITH(needs_test_modules)

// SPDX-License-Identifier: GPL-2.0
/*
 * Devices that come and go under ids.
 *
 *   hot (rxe or siw, added by each test) - veth 10.6.0.1 ---- nobody
 *   rxe0 - dummy 10.1.0.1      siw0 - dummy 10.2.0.1
 *
 * lab: sample
 */
#include "../lib/transports.h"
#include "../lib/states.h"

#define HOT_NET	6
#define HOT_IP	"10.6.0.1"

static void plug(const char *type)
{
	if (topo_rdma_index("hot") >= 0)
		topo_rdma_del("hot");
	topo_rdma_add("hot", type, "hot_net");
}

static void expect_removed(struct __test_metadata *_metadata, struct cm_id id)
{
	struct rdma_ucm_event_resp event;
	int type;

	/* The peer is on the same device, and may be taken down first. */
	do {
		type = ucma_next(id.fd, &event);
	} while (type == EV_REJECTED || type == EV_DISCONNECTED || type == EV_TIMEWAIT_EXIT);
	ASSERT_EQ(EV_DEVICE_REMOVAL, type);
	EXPECT_EQ(id.handle, event.id);
	EXPECT_EQ(TEST_UID, event.uid);
	EXPECT_EQ(0, event.status);
}

/* Nothing reads an event until the device has gone: removal must not wait for that. */
TEST_F(each, removal_in_every_state)
{
	/* A QP on siw holds the device open, so see the next test for those states. */
	enum id_state count = variant->iwarp ? ID_CONNECTING : ID_STATES;
	struct staged_id staged[ID_STATES];

	plug(variant->type);
	for (enum id_state state = 0; state < count; state++)
		ASSERT_EQ(0, stage_id(&staged[state], state, HOT_NET));
	topo_rdma_del("hot");

	for (enum id_state state = 0; state < count; state++) {
		struct cm_id id = staged[state].id;

		if (state >= ID_BOUND) {
			expect_removed(_metadata, id);
			EXPECT_EQ(-ENXIO, ucma_device_index(id));
			EXPECT_EQ(-ENXIO, ucma_disconnect(id));
			EXPECT_EQ(-ENXIO, ucma_listen(id, 0));
			EXPECT_EQ(-ENXIO, ucma_set_u8(id, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, 0));
			EXPECT_EQ(-ENXIO, ucma_migrate(&id, self->listener.fd));
		}
		EXPECT_FALSE(ucma_pending(id.fd, 0));
		EXPECT_GE(ucma_destroy(id), state >= ID_BOUND);
	}
	EXPECT_EQ(0, conn_open(&self->conn, self->listener, NO_ADDR, self->dst));
}

TEST_F(each, removal_with_qps)
{
	struct staged_id staged[ID_STATES];
	FILE *remover;

	plug(variant->type);
	for (enum id_state state = ID_CONNECTING; state < ID_STATES; state++)
		ASSERT_EQ(0, stage_id(&staged[state], state, HOT_NET));
	remover = popen("rdma link delete hot", "r");
	ASSERT_NE(NULL, remover);
	/* Whether ib_uverbs or the CM hears first depends on which was loaded last. */
	for (enum id_state state = ID_CONNECTING; state < ID_STATES; state++) {
		qp_destroy(staged[state].conn.client_qp);
		qp_destroy(staged[state].conn.server_qp);
	}
	EXPECT_EQ(0, pclose(remover));
	for (enum id_state state = ID_CONNECTING; state < ID_STATES; state++)
		expect_removed(_metadata, staged[state].id);
}

TEST_F(each, removal_frees_the_port)
{
	struct cm_id listener;
	union addr addr;

	plug(variant->type);
	listener = listener_new(RDMA_PS_TCP, HOT_IP, 0);
	addr = ucma_src(listener);
	plug(variant->type);
	listener = ucma_new(RDMA_PS_TCP);
	ASSERT_EQ(0, listen_on(listener, addr, 0));
	EXPECT_EQ(0, conn_open(&self->conn, listener, NO_ADDR, addr));
}

TEST_F(each, wildcard_listener_follows_devices)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, "0.0.0.0", 0);
	struct conn *conn = &self->conn;

	for (int round = 0; round < 2; round++) {
		plug(variant->type);
		ASSERT_FALSE(ucma_pending(listener.fd, 0));
		ASSERT_EQ(0, conn_open(conn, listener, NO_ADDR, addr_at(HOT_IP, listener)));
		EXPECT_EQ(topo_rdma_index("hot"), ucma_device_index(conn->server));
		conn_close(conn);
	}
}

TEST_F(scratch, removal_with_an_unfetched_request)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, "0.0.0.0", 0);
	struct conn conn = {};

	plug("rxe");
	ASSERT_EQ(0, conn_start(&conn, NO_ADDR, addr_at(HOT_IP, listener)));
	ASSERT_TRUE(ucma_pending(listener.fd, DEADLINE_MS));
	topo_rdma_del("hot");
	ASSERT_EQ(0, conn_take(&conn, listener));
	EXPECT_EQ(-ENXIO, ucma_accept(conn.server, ucma_param(fake_qpn(), NULL, 0)));
	EXPECT_FALSE(ucma_pending(listener.fd, 0));
	EXPECT_EQ(0, ucma_destroy(conn.server));
	EXPECT_EQ(1, ucma_destroy(listener));
}

TEST_F(scratch, removal_leaves_groups)
{
	struct cm_id id = ucma_new(RDMA_PS_UDP);

	plug("rxe");
	ASSERT_EQ(0, ucma_bind(id, addr_ip(HOT_IP, 0)));
	ASSERT_EQ(0, ucma_join(id, addr_ip("239.1.2.3", 0), 0, 1));
	ASSERT_EQ(EV_MULTICAST_JOIN, ucma_next(id.fd, NULL));
	topo_rdma_del("hot");
	EXPECT_EQ(NULL, strstr(file_read("/proc/net/igmp"), "030201EF"));
	expect_removed(_metadata, id);
	EXPECT_EQ(-ENXIO, ucma_leave(id.fd, 0));
	EXPECT_EQ(2, ucma_destroy(id));
}

TEST_F(scratch, failed_listen_on_a_new_device)
{
	int sock = socket(AF_INET, SOCK_STREAM, 0);
	struct cm_id listener;
	union addr addr;

	plug("rxe");
	listener = listener_new(RDMA_PS_TCP, "0.0.0.0", 0);
	addr = addr_at(HOT_IP, listener);
	ASSERT_EQ(0, setsockopt(sock, SOL_SOCKET, SO_BINDTODEVICE, "hot_net", 8));
	ASSERT_EQ(0, bind(sock, &addr.sa, addr_size(addr)));
	ASSERT_EQ(0, listen(sock, 1));
	plug("siw");
	EXPECT_EQ(DIFFERS("one listener that fails does not cost a new device", 0, -ENODEV),
		  ucma_bind(ucma_new(RDMA_PS_TCP), addr_ip(HOT_IP, 0)));
}

static void topology(void)
{
	topo_basic();
	topo_veth("hot_net", HOT_NET);
}

TEST_MAIN_WITH(topology)

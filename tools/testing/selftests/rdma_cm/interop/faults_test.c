// SPDX-License-Identifier: GPL-2.0
/*
 * Loss, partitions and peers that die, with default settings, against a stock
 * peer in both roles. The topology is in pair.h.
 *
 * lab: peer timeout=900
 */
#include "fixture.h"

#define LOSSY_IDS	12
#define MANY_IDS	2000
/* Longer than the IB CM's 16 tries of 4.6 s. */
#define GIVE_UP_MS	150000

/* One side's ends of many connections, all on one file. */
struct crowd {
	struct conn conn[MANY_IDS];
	int started, established;
};

/* Resolves one more id, to the destination of the end's own. */
static int crowd_resolve(struct crowd *crowd, struct end *end, int fd)
{
	struct conn *conn = &crowd->conn[crowd->started++];

	conn->client = ucma_new_on(fd, RDMA_PS_TCP);
	return resolve_route(conn->client, NO_ADDR, ucma_dst(end->id));
}

/* Answers one event, which has to bring a handshake forward. */
static int crowd_step(struct crowd *crowd, int fd)
{
	struct rdma_ucm_event_resp event = {};
	int type = ucma_wait(fd, &event, GIVE_UP_MS);
	struct cm_id id = { fd, event.id };
	struct conn *conn;
	__u32 qpn;

	switch (type) {
	case EV_CONNECT_REQUEST:
		if (crowd->started == MANY_IDS)
			return -E2BIG;
		conn = &crowd->conn[crowd->started++];
		conn->server = id;
		qpn = conn_server_qpn(conn);
		return (conn->server_qp ? qp_activate(conn->server_qp, id) : 0) ?:
		       ucma_accept(id, ucma_param(qpn, NULL, 0));
	case EV_CONNECT_RESPONSE:
		crowd->established++;
		return ucma_establish(id);
	case EV_ESTABLISHED:
		crowd->established++;
		return 0;
	}
	fprintf(stderr, "# event %d with status %d\n", type, event.status);
	return -EPROTO;
}

/* Every id connects, once, although a tenth of the packets are lost each way. */
static void connect_with_loss(struct __test_metadata *_metadata, struct end *end, int count)
{
	static struct crowd crowd;
	int fd;

	link_pin_neighbour(end->transport);
	ASSERT_EQ(0, ends_prepare(end, IPV4));
	fd = end_first_id(end).fd;
	for (int i = 0; i < count && !end->server; i++)
		ASSERT_EQ(0, crowd_resolve(&crowd, end, fd));
	ASSERT_EQ(0, link_patchy(end->transport, true));
	MEET();

	for (int i = 0; i < count && !end->server; i++) {
		__u32 qpn = conn_client_qpn(&crowd.conn[i]);

		ASSERT_EQ(0, ucma_connect(crowd.conn[i].client, ucma_param(qpn, NULL, 0)));
	}
	while (crowd.established < count)
		ASSERT_EQ(0, crowd_step(&crowd, fd));
	MEET();
	EXPECT_EQ(count, crowd.started);
	EXPECT_FALSE(ucma_pending(fd, QUIET_MS));
	ASSERT_EQ(0, link_patchy(end->transport, false));
	MEET();
}

TEST_F(each, loss)
{
	connect_with_loss(_metadata, &self->end,
			  long_run() && variant->transport == RXE ? MANY_IDS : LOSSY_IDS);
}

/* The reply is lost, and arrives when it is sent again. */
TEST_F(each, partition_during_handshake)
{
	struct end *end = &self->end;

	ASSERT_EQ(0, ends_prepare(end, IPV4));
	ASSERT_EQ(0, end->server ? end_take(end) : end_connect(end, 0));
	MEET();
	ASSERT_EQ(0, link_loss(end->transport, 100));
	if (end->server)
		ASSERT_EQ(0, end_accept(end, 8));
	MEET();
	if (!end->server)
		EXPECT_FALSE(ucma_pending(end->id.fd, QUIET_MS));
	MEET();
	ASSERT_EQ(0, link_loss(end->transport, 0));
	ASSERT_EQ(0, end_established(end));
	MEET();
	EXPECT_EQ(0, ends_transfer(end));
}

TEST_F(each, server_dies_before_answering)
{
	struct end *end = &self->end;

	ASSERT_EQ(0, ends_prepare(end, IPV4));
	if (end->server) {
		ASSERT_EQ(0, end_take(end));
		end_close(end);
	} else {
		ASSERT_EQ(0, end_connect(end, 0));
		EXPECT_TRUE(end_gets(end, EV_REJECTED,
				     end->transport == RXE ? REJ_CONSUMER : -ECONNRESET));
	}
}

TEST_F(each, other_process_dies)
{
	struct end *end = &self->end;

	ASSERT_EQ(0, ends_open(end));
	if (on_peer) {
		end_close(end);
		return;
	}
	EXPECT_TRUE(end_gets(end, EV_DISCONNECTED, 0));
}

TEST_F(each, our_process_dies)
{
	struct end *end = &self->end;

	ASSERT_EQ(0, ends_open(end));
	if (!on_peer) {
		end_close(end);
		return;
	}
	EXPECT_TRUE(end_gets(end, EV_DISCONNECTED, 0));
}

/* Without a keepalive, neither a lost carrier nor a silent peer is an event. */
TEST_F(each, idle_connection_survives_an_outage)
{
	struct end *end = &self->end;

	ASSERT_EQ(0, ends_open(end));
	if (!on_peer)
		ASSERT_EQ(0, link_set(end->transport, false));
	MEET();
	EXPECT_FALSE(ucma_pending(end->id.fd, 1000));
	MEET();
	if (!on_peer)
		ASSERT_EQ(0, link_set(end->transport, true));
	EXPECT_FALSE(ucma_pending(end->id.fd, QUIET_MS));
	ASSERT_TRUE(WAIT_FOR(link_is_up(end->transport)));
	MEET();
	EXPECT_EQ(0, ends_transfer(end));
}

TEST_F(roce, client_gives_up)
{
	struct end *end = &self->end;

	ASSERT_EQ(0, ends_prepare(end, IPV4));
	ASSERT_EQ(0, end->server ? end_take(end) : end_connect(end, 0));
	MEET();
	if (!end->server) {
		end_close(end);
		return;
	}
	/* An unaccepted child has no uid, so the reject is seen only by accept. */
	ASSERT_TRUE(WAIT_FOR(ucma_init_qp_attr(end->id, IBV_QPS_RTR,
					       &(struct ib_uverbs_qp_attr){}) == -EINVAL));
	EXPECT_EQ(-EINVAL, ucma_accept(end->id, ucma_param(fake_qpn(), NULL, 0)));
}

/* The RTU is lost; the server's repeated reply draws another. */
TEST_F(roce, partition_after_reply)
{
	struct end *end = &self->end;

	ASSERT_EQ(0, ends_prepare(end, IPV4));
	if (end->server) {
		ASSERT_EQ(0, end_take(end) ?: end_accept(end, 0));
	} else {
		ASSERT_EQ(0, end_connect(end, 0));
		ASSERT_TRUE(ucma_pending(end->id.fd, DEADLINE_MS));
		ASSERT_EQ(0, link_loss(RXE, 100));
		ASSERT_EQ(0, end_established(end));
	}
	MEET();
	EXPECT_FALSE(ucma_pending(end->id.fd, QUIET_MS));
	MEET();
	ASSERT_EQ(0, end->server ? end_established(end) : link_loss(RXE, 0));
	MEET();
	EXPECT_EQ(0, ends_transfer(end));
}

/* A connecting id need not wait out its timers when the peer's MAC changes. */
TEST_F(roce, neighbour_changes_while_connecting)
{
	struct end *end = &self->end;

	link_pin_neighbour(RXE);
	ASSERT_EQ(0, ends_prepare(end, IPV4));
	ASSERT_EQ(0, end->server ? end_take(end) : end_connect(end, 0));
	MEET();
	if (end->server)
		return;
	topo_ip("neighbour replace %s lladdr 02:00:00:00:ff:ff dev rxe0_net",
		addr_host(other_addr(RXE, IPV4, 0)));
	EXPECT_TRUE(end_gets(end, EV_UNREACHABLE, -ETIMEDOUT));
}

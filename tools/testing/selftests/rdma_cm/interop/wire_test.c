// SPDX-License-Identifier: GPL-2.0
/*
 * The protocol, against a stock peer in both roles. The topology is in pair.h.
 *
 * lab: peer timeout=900 sample=private_data
 */
#include "fixture.h"

/* The most private data that each IB CM message carries for an IP address. */
#define REQ_DATA	56
#define REP_DATA	196
#define REJ_DATA	148
#define SIDR_REQ_DATA	180
#define SIDR_REP_DATA	136
/* siw counts its own four bytes and these in a u8. */
#define MPA_DATA	251

static void connect_over(struct __test_metadata *_metadata, struct end *end, enum family family)
{
	ASSERT_EQ(0, ends_prepare(end, family));
	ASSERT_EQ(0, ends_handshake(end));
	EXPECT_STREQ(addr_host(my_addr(end->transport, family, 0)), addr_host(ucma_src(end->id)));
	EXPECT_STREQ(addr_host(other_addr(end->transport, family, 0)),
		     addr_host(ucma_dst(end->id)));
	EXPECT_EQ(addr_port(ucma_dst(end->id)), pair_swap(addr_port(ucma_src(end->id))));
	EXPECT_EQ(0, ends_transfer(end));
}

TEST_F(each, ipv4)
{
	connect_over(_metadata, &self->end, IPV4);
}

TEST_F(each, ipv6)
{
	connect_over(_metadata, &self->end, IPV6);
}

TEST_F(each, link_local)
{
	connect_over(_metadata, &self->end, LINK_LOCAL);
}

/* The IB CM pads to the size of its message; the IW CM keeps the length. */
static void exchange_data(struct __test_metadata *_metadata, struct end *end, __u8 request,
			  __u8 reply)
{
	bool pads = end->transport == RXE;

	ASSERT_EQ(0, ends_prepare(end, IPV4));
	if (end->server) {
		ASSERT_EQ(0, end_take(end));
		EXPECT_TRUE(end_has_data(end, request, pads ? REQ_DATA : request));
		ASSERT_EQ(0, end_accept(end, reply));
		ASSERT_EQ(0, end_established(end));
	} else {
		if (pads)
			ASSERT_EQ(-EINVAL, end_connect(end, REQ_DATA + 1));
		ASSERT_EQ(0, end_connect(end, request));
		ASSERT_EQ(0, end_established(end));
		EXPECT_TRUE(end_has_data(end, reply, pads ? REP_DATA : reply));
	}
	MEET();
	end_close(end);
}

TEST_F(each, private_data)
{
	bool ib = variant->transport == RXE;

	exchange_data(_metadata, &self->end, 0, 0);
	exchange_data(_metadata, &self->end, 1, 1);
	exchange_data(_metadata, &self->end, ib ? REQ_DATA : MPA_DATA, ib ? REP_DATA : MPA_DATA);
}

TEST_F(each, reject_with_data)
{
	bool ib = variant->transport == RXE;
	__u8 len = ib ? REJ_DATA : MPA_DATA;
	struct end *end = &self->end;

	ASSERT_EQ(0, ends_prepare(end, IPV4));
	if (end->server) {
		ASSERT_EQ(0, end_take(end));
		ASSERT_EQ(0, end_reject(end, len));
	} else {
		ASSERT_EQ(0, end_connect(end, 0));
		ASSERT_TRUE(end_gets(end, EV_REJECTED, ib ? REJ_CONSUMER : -ECONNRESET));
		EXPECT_TRUE(end_has_data(end, len, len));
	}
}

TEST_F(each, nobody_listens)
{
	struct end *end = &self->end;

	ASSERT_EQ(0, ends_prepare(end, IPV4));
	if (end->server)
		end_close(end);
	MEET();
	if (end->server)
		return;
	if (variant->transport == SIW) {
		/* siw connects its socket inside the call. */
		EXPECT_EQ(-ECONNREFUSED, end_connect(end, 0));
	} else {
		ASSERT_EQ(0, end_connect(end, 0));
		EXPECT_TRUE(end_gets(end, EV_REJECTED, REJ_INVALID_SERVICE_ID));
	}
}

/* Each side sees one DISCONNECTED, and later at most the end of time-wait. */
static void disconnect(struct __test_metadata *_metadata, struct end *end, bool first)
{
	int next;

	ASSERT_EQ(0, ends_open(end));
	if (first) {
		/* iw_cm refuses once the other side's close has won the race. */
		int ret = ucma_disconnect(end->id);

		ASSERT_TRUE(!ret || (end->transport == SIW && ret == -EINVAL));
	}
	ASSERT_TRUE(end_gets(end, EV_DISCONNECTED, 0));
	if (!first)
		ASSERT_EQ(0, ucma_disconnect(end->id));
	MEET();
	next = ucma_wait(end->id.fd, NULL, QUIET_MS);
	EXPECT_TRUE(next == -ETIME || next == EV_TIMEWAIT_EXIT);
}

TEST_F(each, client_disconnects)
{
	disconnect(_metadata, &self->end, !self->end.server);
}

TEST_F(each, server_disconnects)
{
	disconnect(_metadata, &self->end, self->end.server);
}

TEST_F(each, both_disconnect)
{
	disconnect(_metadata, &self->end, true);
}

TEST_F(roce, parameters)
{
	struct rdma_ucm_conn_param mine = {
		.valid = 1, .qp_num = fake_qpn(), .srq = 1, .flow_control = 1,
		.responder_resources = 2, .initiator_depth = 3,
		.retry_count = 4, .rnr_retry_count = 5,
	};
	struct end *end = &self->end;
	struct rdma_ucm_conn_param *got = &end->event.param.conn;
	long other_qpn = pair_swap(mine.qp_num);

	ASSERT_EQ(0, ends_prepare(end, IPV4));
	if (end->server) {
		ASSERT_EQ(0, end_take(end));
		EXPECT_EQ(4, got->retry_count);
		ASSERT_EQ(0, ucma_accept(end->id, mine));
	} else {
		ASSERT_EQ(0, ucma_connect(end->id, mine));
		ASSERT_EQ(0, end_expect(end, EV_CONNECT_RESPONSE));
	}
	EXPECT_EQ(other_qpn, got->qp_num);
	EXPECT_EQ(3, got->responder_resources);
	EXPECT_EQ(2, got->initiator_depth);
	EXPECT_EQ(5, got->rnr_retry_count);
	EXPECT_EQ(1, got->flow_control);
	EXPECT_EQ(1, got->srq);
}

static long counter(const char *name)
{
	const char *text = file_read("/sys/class/infiniband/rxe0/ports/1/%s", name);

	return text ? atol(text) : -1;
}

/* The repeated request is answered with an MRA, and is not delivered again. */
TEST_F(roce, slow_accept)
{
	struct end *end = &self->end;
	const char *mras = end->server ? "cm_tx_msgs/mra" : "cm_rx_msgs/mra";
	long before = counter(mras);

	ASSERT_EQ(0, ends_prepare(end, IPV4));
	ASSERT_EQ(0, end->server ? end_take(end) : end_connect(end, 0));
	ASSERT_TRUE(WAIT_FOR(counter(mras) > before));
	EXPECT_FALSE(ucma_pending(end->id.fd, 0));
	MEET();
	if (end->server)
		ASSERT_EQ(0, end_accept(end, 0));
	ASSERT_EQ(0, end_established(end));
	MEET();
	EXPECT_EQ(0, ends_transfer(end));
}

static void prepare_ud(struct __test_metadata *_metadata, struct end *end, enum family family)
{
	end->ps = RDMA_PS_UDP;
	end->qp_type = IBV_QPT_UD;
	ASSERT_EQ(0, ends_prepare(end, family));
}

TEST_F(roce, sidr)
{
	struct end *end = &self->end;

	for (enum family family = IPV4; family <= LINK_LOCAL; family++) {
		prepare_ud(_metadata, end, family);
		if (end->server) {
			ASSERT_EQ(0, end_take(end));
			EXPECT_TRUE(end_has_data(end, SIDR_REQ_DATA, SIDR_REQ_DATA));
			ASSERT_EQ(0, end_accept(end, SIDR_REP_DATA));
		} else {
			ASSERT_EQ(-EINVAL, end_connect(end, SIDR_REQ_DATA + 1));
			ASSERT_EQ(0, end_connect(end, SIDR_REQ_DATA));
			ASSERT_EQ(0, end_established(end));
			EXPECT_TRUE(end_has_data(end, SIDR_REP_DATA, SIDR_REP_DATA));
			EXPECT_EQ(DEFAULT_QKEY, end->event.param.ud.qkey);
		}
		ASSERT_EQ(0, ends_transfer(end));
		end_close(end);
	}
}

TEST_F(roce, sidr_reject_with_data)
{
	struct end *end = &self->end;

	prepare_ud(_metadata, end, IPV4);
	if (end->server) {
		ASSERT_EQ(0, end_take(end));
		ASSERT_EQ(0, end_reject(end, SIDR_REP_DATA));
	} else {
		ASSERT_EQ(0, end_connect(end, 0));
		ASSERT_TRUE(end_gets(end, EV_UNREACHABLE, SIDR_REJECT));
		EXPECT_TRUE(end_has_data(end, SIDR_REP_DATA, SIDR_REP_DATA));
	}
}

TEST_F(roce, sidr_nobody_listens)
{
	struct end *end = &self->end;

	prepare_ud(_metadata, end, IPV4);
	if (end->server)
		end_close(end);
	MEET();
	if (!end->server) {
		ASSERT_EQ(0, end_connect(end, 0));
		EXPECT_TRUE(end_gets(end, EV_UNREACHABLE, SIDR_UNSUPPORTED));
	}
}

/* The client sends as a send-only member; only the server's join reaches IGMP. */
TEST_F(roce, multicast)
{
	struct end *end = &self->end;
	struct rdma_ucm_ud_param *group = &end->event.param.ud;
	int flags = end->server ? RDMA_MC_JOIN_FLAG_FULLMEMBER :
				  RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER;
	union ibv_gid mgid;

	end->ps = RDMA_PS_UDP;
	end->qp_type = IBV_QPT_UD;
	end->id = end_first_id(end);
	ASSERT_EQ(0, ucma_bind(end->id, my_addr(RXE, IPV4, 0)));
	ASSERT_LE(0, ucma_join(end->id, addr_ip("239.1.2.3", 0), flags, TEST_UID));
	ASSERT_EQ(0, end_expect(end, EV_MULTICAST_JOIN));
	EXPECT_EQ(end->server, !run("exec grep -q 030201EF /proc/net/igmp"));

	end->qp = qp_create(end->id, IBV_QPT_UD);
	ASSERT_NE(NULL, end->qp);
	memcpy(&mgid, group->ah_attr.grh.dgid, sizeof(mgid));
	ASSERT_EQ(0, end->server ? ibv_attach_mcast(end->qp->qp, &mgid, 0) :
				   qp_set_peer(end->qp, group));
	ASSERT_EQ(0, qp_post_recv(end->qp));
	MEET();
	EXPECT_EQ(0, ends_transfer(end));
	if (end->server)
		EXPECT_EQ(0, ibv_detach_mcast(end->qp->qp, &mgid, 0));
}

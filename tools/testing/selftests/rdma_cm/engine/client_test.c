// SPDX-License-Identifier: GPL-2.0
/* What a client relies on besides messages: listeners, its handler, and QP attributes. */
#include "fixture.h"

#define ASSIGN_SERVICE_ID	0x0200000000000000ULL
#define HANDLER_MS		100

TEST_F(engine, one_listener_for_a_service_and_device)
{
	struct dialog *d = in_state("LISTEN"), *second = reach(dialog_beside(d), "IDLE");
	struct dialog *far = dialog_beside(d);

	EXPECT_REPLY(d, "service_id=%#llx", d->service_id);
	EXPECT_EQ(-EBUSY, call(second, "listen"));
	EXPECT_STATE(second, "IDLE");
	EXPECT_EQ(-EINVAL, call(dialog_beside(d), "insert_listen"));
	far->device = "ibsim1";
	reach(far, "LISTEN");
	call(d, "destroy");
	send_msg(d, "REQ");
	EXPECT_SEEN(d, "REJ/8");
	EXPECT_EQ(0, call(second, "listen"));
}

TEST_F(engine, shared_listener)
{
	struct dialog *first = dialog_new(), *second = dialog_beside(first), *d;

	ASSERT_EQ(0, call(first, "insert_listen"));
	EXPECT_REPLY(first, "state=LISTEN service_id=%#llx", first->service_id);
	ASSERT_EQ(0, call(second, "insert_listen"));
	EXPECT_EQ(first->own_id, second->own_id);
	EXPECT_EQ(-EINVAL, call(dialog_beside(first), "insert_listen other_handler=1"));
	EXPECT_EQ(-EBUSY, call(reach(dialog_beside(first), "IDLE"), "listen"));

	call(first, "destroy");
	d = dialog_beside(first);
	send_msg(d, "REQ");
	EXPECT_NEXT(d, "REQ_RECEIVED", "listen_id=%u", second->id);
	call(second, "destroy");
	EXPECT_EQ(0, call(d, "rep"));
	d = dialog_beside(first);
	send_msg(d, "REQ");
	EXPECT_SEEN(d, "REJ/8");
}

TEST_F(engine, assigned_service_ids)
{
	struct dialog *first = in_state("IDLE"), *second = dialog_new();

	EXPECT_EQ(-EINVAL, call(first, "listen service_id=%#llx", ASSIGN_SERVICE_ID + 5));
	EXPECT_EQ(-EINVAL, call(second, "insert_listen service_id=%#llx", ASSIGN_SERVICE_ID + 5));
	ASSERT_EQ(0, call(first, "listen service_id=%#llx", ASSIGN_SERVICE_ID));
	first->service_id = number_of(first->reply, "service_id");
	EXPECT_EQ(ASSIGN_SERVICE_ID >> 56, first->service_id >> 56);
	ASSERT_EQ(0, call(second, "insert_listen service_id=%#llx", ASSIGN_SERVICE_ID));
	EXPECT_REPLY(second, "service_id=%#llx", first->service_id + 1);
	send_msg(first, "REQ");
	EXPECT_SEEN(first, "REQ_RECEIVED(new)");
}

TEST_F(engine, a_handler_that_fails_destroys_its_id)
{
	static const struct {
		const char *state, *step, *event;
		int ret;
		const char *seen;
	} rows[] = {
		{ "LISTEN", "REQ", "REQ_RECEIVED", -EINVAL, "REJ/28 REQ_RECEIVED(new)" },
		{ "LISTEN", "REQ", "REQ_RECEIVED", -ENOMEM, "REQ_RECEIVED(new)" },
		{ "LISTEN", "SIDR_REQ", "SIDR_REQ_RECEIVED", 1,
		  "SIDR_REP/2 SIDR_REQ_RECEIVED(new)" },
		{ "REQ_SENT", "REP", "REP_RECEIVED", -ENOMEM, "REJ/28 REP_RECEIVED" },
		{ "REQ_SENT", "MRA", "MRA_RECEIVED", 1, "REJ/4 MRA_RECEIVED" },
		{ "REQ_SENT", "REJ", "REJ_RECEIVED", 1, "REJ_RECEIVED" },
		{ "REP_SENT", "RTU", "RTU_RECEIVED", 1, "DREQ RTU_RECEIVED" },
		{ "REP_SENT", NOTIFY_COMM_EST, "USER_ESTABLISHED", 1, "DREQ USER_ESTABLISHED" },
		{ "active ESTABLISHED", "DREQ", "DREQ_RECEIVED", 1, "DREP DREQ_RECEIVED" },
		{ "active DREQ_SENT", "DREP", "DREP_RECEIVED", 1, "DREP_RECEIVED" },
	};
	struct dialog *d, *late = in_state("REQ_SENT"), *closed = in_state("active TIMEWAIT");

	call(late, "set on=REQ_ERROR ret=1");
	call(closed, "set on=TIMEWAIT_EXIT ret=1");
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		d = in_state(rows[i].state);
		call(d, "set on=%s ret=%d", rows[i].event, rows[i].ret);
		step(d, rows[i].step);
		EXPECT_SEEN(d, rows[i].seen);
	}
	pass_ms((CM_RETRIES + 1) * REQ_WAIT_MS + 100);
	EXPECT_SEEN(late, "REQ*2 REQ_ERROR");
	EXPECT_SEEN(closed, "TIMEWAIT_EXIT");
	EXPECT_STATE(late, "gone");
	EXPECT_STATE(closed, "gone");
}

/* A full backlog relies on this. */
TEST_F(engine, a_request_refused_for_lack_of_memory_can_come_again)
{
	struct dialog *d = in_state("LISTEN");

	call(d, "set on=REQ_RECEIVED ret=%d", -ENOMEM);
	send_msg(d, "REQ");
	call(d, "set on=REQ_RECEIVED call=rep,qp_num=1");
	send_msg(d, "REQ");
	EXPECT_SEEN(d, "REP REQ_RECEIVED(new)*2 HANDLER_CALLED(new)");
}

TEST_F(engine, calls_in_the_handler)
{
	static const char * const rows[][5] = {
		{ "REQ_SENT", "REP", "REP_RECEIVED", "rtu", "RTU" },
		{ "REQ_SENT", "REP", "REP_RECEIVED", "rej", "REJ" },
		{ "REP_SENT", "RTU", "RTU_RECEIVED", "dreq", "DREQ" },
		{ "passive ESTABLISHED", "DREQ", "DREQ_RECEIVED", "drep", "DREP" },
		{ "LISTEN", "SIDR_REQ", "SIDR_REQ_RECEIVED", "sidr_rep", "SIDR_REP" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct dialog *d = in_state(rows[i][0]);

		call(d, "set on=%s call=%s", rows[i][2], rows[i][3]);
		step(d, rows[i][1]);
		EXPECT_NEXT(d, "HANDLER_CALLED", "ret=0");
		EXPECT_EQ(1, take_all(d, rows[i][4]));
	}
}

/* Returns a connection whose handler sleeps on the RTU, with a DREQ waiting behind it. */
static struct dialog *busy_handler(int ret)
{
	struct dialog *d = in_state("REP_SENT");

	call(d, "set on=RTU_RECEIVED sleep_ms=%d ret=%d", HANDLER_MS, ret);
	send_msg(d, "RTU");
	send_msg(d, "DREQ");
	return d;
}

TEST_F(engine, events_of_one_id_take_turns)
{
	struct dialog *other = in_state("REQ_SENT"), *d = busy_handler(0);

	/* Stock has one worker for each CPU, so here all else waits for the handler. */
	EXPECT_STATE(d, ENGINE_DIFFERS("DREQ_RCVD", "ESTABLISHED"));
	EXPECT_SEEN(d, "RTU_RECEIVED");
	send_msg(other, "REP");
	EXPECT_SEEN(other, ENGINE_DIFFERS("REP_RECEIVED", ""));
	pass_ms(2 * HANDLER_MS);
	EXPECT_SEEN(d, "HANDLER_WOKE DREQ_RECEIVED");

	d = busy_handler(1);
	pass_ms(2 * HANDLER_MS);
	EXPECT_EQ(1, take_all(d, "DREP"));
	take_all(d, "DREQ");
	EXPECT_SEEN(d, "RTU_RECEIVED HANDLER_WOKE");
}

TEST_F(engine, destroy_waits_for_the_handler)
{
	struct dialog *d = busy_handler(0), *request;

	call(d, "destroy");
	EXPECT_EQ(1, take_all(d, "HANDLER_WOKE"));
	seen(d);
	pass_ms(2 * TIMEWAIT_MS);
	EXPECT_SEEN(d, "");

	/* The handler may use the listener's id, and so its destroy waits too. */
	d = in_state("LISTEN");
	call(d, "set on=REQ_RECEIVED sleep_ms=%d", HANDLER_MS);
	request = dialog_beside(d);
	send_msg(request, "REQ");
	call(d, "destroy");
	EXPECT_SEEN(request, "REQ_RECEIVED HANDLER_WOKE");
}

TEST_F(engine, states_that_have_qp_attributes)
{
	const char *all =
		" REQ_RCVD MRA_REQ_SENT REP_SENT MRA_REP_RCVD REP_RCVD MRA_REP_SENT ESTABLISHED ";

	for (const struct state *state = states; state->name; state++) {
		struct dialog *d = in_state(state->name);
		const char *name = text(" %s ", state->cm_state);
		bool connects = strstr(all, name), asks = strstr(" REQ_SENT MRA_REQ_RCVD ", name);

		for (int to = IBV_QPS_RESET; to <= IBV_QPS_ERR && strcmp(name, " gone "); to++) {
			bool valid = (to == IBV_QPS_INIT && (asks || connects)) ||
				     ((to == IBV_QPS_RTR || to == IBV_QPS_RTS) && connects);

			EXPECT_EQ(valid ? 0 : -EINVAL, call(d, "init_qp_attr qp_state=%d", to))
				TH_LOG("QP state %d in %s", to, state->name);
		}
	}
}

#define INIT_MASK	(IBV_QP_STATE | IBV_QP_ACCESS_FLAGS | IBV_QP_PKEY_INDEX | IBV_QP_PORT)
#define RTR_MASK	(IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | \
			 IBV_QP_RQ_PSN)
#define RTS_MASK	(IBV_QP_STATE | IBV_QP_SQ_PSN)
#define RESPONDS	(IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER)
#define INITIATES	(IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC)
#define ALL_ACCESS	(IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | \
			 IBV_ACCESS_REMOTE_ATOMIC)

static struct dialog *attrs(struct dialog *d, enum ibv_qp_state to)
{
	call(d, "init_qp_attr qp_state=%d", to);
	return d;
}

TEST_F(engine, qp_attributes_of_the_active_side)
{
	struct dialog *d = dialog_new();

	d->req_call = "path.pkey=0x8002 responder_resources=3 initiator_depth=4 retry_count=5\n"
		      "rnr_retry_count=6";
	EXPECT_REPLY(attrs(reach(d, "REQ_SENT"), IBV_QPS_INIT),
		     "mask=%d qp_access_flags=%d pkey_index=2 port_num=1", INIT_MASK, ALL_ACCESS);
	send_msg(d, "REP bth_pkey=0x8002 responder_resources=7 initiator_depth=0\n"
		 "rnr_retry_count=2 ack_delay=14");
	EXPECT_REPLY(attrs(d, IBV_QPS_INIT), "qp_access_flags=%d", IBV_ACCESS_REMOTE_WRITE);
	EXPECT_REPLY(attrs(d, IBV_QPS_RTR), "mask=%d path_mtu=3 dest_qp_num=%u rq_psn=%u\n"
		     "max_dest_rd_atomic=0 min_rnr_timer=0 ah.dlid=%u ah.port_num=1",
		     RTR_MASK | RESPONDS, d->peer_qpn, OWN_PSN, d->peer_lid);
	EXPECT_REPLY(attrs(d, IBV_QPS_RTS),
		     "mask=%d sq_psn=%u retry_cnt=5 rnr_retry=2 max_rd_atomic=7 timeout=16",
		     RTS_MASK | INITIATES | IBV_QP_TIMEOUT, PEER_PSN);

	d = in_state("REQ_SENT");
	send_msg(d, "REP ack_delay=31");
	EXPECT_REPLY(attrs(d, IBV_QPS_RTS), "timeout=31");
}

TEST_F(engine, qp_attributes_of_the_passive_side)
{
	struct dialog *d = dialog_new();

	d->req_msg = "responder_resources=3 initiator_depth=4 retry_count=5 rnr_retry_count=6";
	EXPECT_REPLY(attrs(reach(d, "REQ_RCVD"), IBV_QPS_INIT), "qp_access_flags=%d", ALL_ACCESS);
	EXPECT_REPLY(attrs(d, IBV_QPS_RTR), "dest_qp_num=%u rq_psn=0 max_dest_rd_atomic=4",
		     d->peer_qpn);
	EXPECT_REPLY(attrs(d, IBV_QPS_RTS),
		     "sq_psn=%u retry_cnt=5 rnr_retry=6 max_rd_atomic=3 timeout=15",
		     PEER_PSN);
	ASSERT_EQ(0, call(d, "rep responder_resources=7 initiator_depth=8 rnr_retry_count=1"));
	EXPECT_REPLY(attrs(d, IBV_QPS_RTR), "rq_psn=%u max_dest_rd_atomic=7", OWN_PSN);
	EXPECT_REPLY(attrs(d, IBV_QPS_RTS), "rnr_retry=6 max_rd_atomic=8");
}

TEST_F(engine, qp_attributes_by_transport)
{
	static const struct {
		const char *state, *req;
		int rtr, rts;
	} rows[] = {
		{ "REP_RCVD", "qp_type=3", 0, 0 },
		{ "REQ_RCVD", "transport=1", 0, 0 },
		{ "REP_RCVD", "qp_type=9", 0, INITIATES | IBV_QP_TIMEOUT },
		{ "REQ_RCVD", "transport=3 extended_transport=1", RESPONDS, IBV_QP_TIMEOUT },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct dialog *d = dialog_new();

		d->req_call = rows[i].req;
		d->req_msg = rows[i].req;
		reach(d, rows[i].state);
		EXPECT_REPLY(attrs(d, IBV_QPS_RTR), "mask=%d", RTR_MASK | rows[i].rtr);
		EXPECT_REPLY(attrs(d, IBV_QPS_RTS), "mask=%d", RTS_MASK | rows[i].rts);
	}
}

TEST_MAIN_WITH(build_engine)

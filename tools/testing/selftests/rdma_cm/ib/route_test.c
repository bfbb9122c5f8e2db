// SPDX-License-Identifier: GPL-2.0
/*
 * Path queries to a subnet administrator that is slow, silent or failing.
 *
 *   ibsim0/1 -+- ibsim1/1
 *             SA
 *
 * lab: sample
 */
#include "fabric.h"

#define PORT	7000
#define CROWD	64

/* Creates an id on @fd, and sends its path query. */
static int start_query(int fd, struct cm_id *id, union addr dst, __u32 timeout_ms)
{
	*id = ucma_new_on(fd, RDMA_PS_TCP);
	return resolve_addr(*id, gid_addr(NEAR_GID, 0), dst) ?: ucma_resolve_route(*id, timeout_ms);
}

static int count_events(int fd, int type, int status, int wanted)
{
	int count = 0;

	while (count < wanted && expect_event(fd, type, NULL) == status)
		count++;
	return count;
}

FIXTURE(route) {
	int fd;
	union addr dst;
	struct cm_id ids[CROWD];
};

FIXTURE_SETUP(route)
{
	ibsim_reset();
	self->fd = ucma_open();
	self->dst = gid_addr(FAR_GID, PORT);
}

FIXTURE_TEARDOWN(route)
{
	ibsim_reset();
}

/* Leaves @count queries for one path waiting for their answer. */
static int hold_queries(struct _test_data_route *self, int count)
{
	int ret = 0;

	ibsim_set("path/delay_ms", IBSIM_HOLD);
	for (int i = 0; i < count && !ret; i++)
		ret = start_query(self->fd, &self->ids[i], self->dst, SA_TIMEOUT_MS);
	return ret ?: WAIT_FOR(ibsim_get("path/queries")) ? 0 : -ETIME;
}

TEST_F(route, is_the_answer_of_the_sa)
{
	struct rdma_ucm_query_route_resp route;
	struct ibv_path_record path;

	ibsim_set("path/sl", 5);
	ASSERT_EQ(0, start_query(self->fd, self->ids, self->dst, SA_TIMEOUT_MS));
	ASSERT_EQ(0, expect_event(self->fd, EV_ROUTE_RESOLVED, NULL));
	EXPECT_EQ(1, ibsim_get("path/queries"));
	path = path_of(self->ids[0]);
	EXPECT_EQ(self->dst.ib.sib_sid, path.service_id);
	EXPECT_STREQ(NEAR_GID, gid_text(&path.sgid));
	EXPECT_STREQ(FAR_GID, gid_text(&path.dgid));
	EXPECT_EQ(IBSIM_LID(0, 1), be16toh(path.slid));
	EXPECT_EQ(IBSIM_LID(1, 1), be16toh(path.dlid));
	EXPECT_EQ(5, be16toh(path.qosclass_sl));

	ASSERT_EQ(0, ucma_query_route(self->ids[0], &route));
	EXPECT_EQ(1, route.num_paths);
	EXPECT_EQ(5, route.ib_route[0].sl);
	EXPECT_EQ(IBV_MTU_2048, route.ib_route[0].mtu);
}

TEST_F(route, is_not_remembered)
{
	for (int sl = 1; sl <= 2; sl++) {
		ibsim_set("path/sl", sl);
		ASSERT_EQ(0, start_query(self->fd, self->ids, self->dst, SA_TIMEOUT_MS));
		ASSERT_EQ(0, expect_event(self->fd, EV_ROUTE_RESOLVED, NULL));
		EXPECT_EQ(sl, be16toh(path_of(self->ids[0]).qosclass_sl));
	}
}

TEST_F(route, to_an_absent_port)
{
	ASSERT_EQ(0, start_query(self->fd, self->ids, gid_addr(ABSENT_GID, PORT), SA_TIMEOUT_MS));
	EXPECT_EQ(-EINVAL, expect_event(self->fd, EV_ROUTE_ERROR, NULL));
	EXPECT_EQ(0, path_of(self->ids[0]).dlid);
	EXPECT_EQ(-EINVAL, ucma_connect(self->ids[0], ucma_param(fake_qpn(), NULL, 0)));
}

TEST_F(route, error_allows_a_retry)
{
	struct rdma_ucm_event_resp event;

	ibsim_set("path/fail", 1);
	ASSERT_EQ(0, start_query(self->fd, self->ids, self->dst, SA_TIMEOUT_MS));
	ASSERT_EQ(EV_ROUTE_ERROR, ucma_next(self->fd, &event));
	EXPECT_EQ(-EINVAL, (int)event.status);
	ibsim_set("path/fail", 0);
	ASSERT_EQ(0, ucma_resolve_route(self->ids[0], SA_TIMEOUT_MS));
	EXPECT_EQ(0, expect_event(self->fd, EV_ROUTE_RESOLVED, NULL));
}

TEST_F(route, times_out)
{
	long start = last_tick_ms();

	ibsim_set("path/delay_ms", IBSIM_HOLD);
	ASSERT_EQ(0, start_query(self->fd, self->ids, self->dst, 300));
	EXPECT_EQ(-ETIMEDOUT, expect_event(self->fd, EV_ROUTE_ERROR, NULL));
	EXPECT_GE(now_ms() - start, 300);
	ibsim_set("path/delay_ms", 0);
	EXPECT_FALSE(ucma_pending(self->fd, QUIET_MS));
}

TEST_F(route, query_excludes_other_steps)
{
	ASSERT_EQ(0, hold_queries(self, 1));
	EXPECT_EQ(-EINVAL, ucma_resolve_route(self->ids[0], SA_TIMEOUT_MS));
	EXPECT_EQ(-EINVAL, ucma_connect(self->ids[0], ucma_param(fake_qpn(), NULL, 0)));
	ibsim_set("path/delay_ms", 0);
	EXPECT_EQ(0, expect_event(self->fd, EV_ROUTE_RESOLVED, NULL));
}

TEST_F(route, destroy_does_not_wait_for_the_sa)
{
	long start;

	ASSERT_EQ(0, hold_queries(self, 1));
	start = now_ms();
	EXPECT_EQ(1, ucma_destroy(self->ids[0]));
	EXPECT_LT(now_ms() - start, DEADLINE_MS);
	ibsim_set("path/delay_ms", 0);
	EXPECT_FALSE(ucma_pending(self->fd, QUIET_MS));
}

TEST_F(route, destroy_races_with_the_answer)
{
	for (int i = 0; i < 200; i++) {
		ibsim_set("path/delay_ms", i % 3);
		ASSERT_EQ(0, start_query(self->fd, self->ids, self->dst, SA_TIMEOUT_MS));
		usleep(i % 8 * 500);
		ASSERT_EQ(1, ucma_destroy(self->ids[0]));
		ASSERT_FALSE(ucma_pending(self->fd, 0));
	}
}

TEST_F(route, removal_ends_the_queries)
{
	ASSERT_EQ(0, hold_queries(self, 4));
	ibsim_set("ibsim0/present", 0);
	ibsim_set("ibsim0/present", 1);
	EXPECT_EQ(4, count_events(self->fd, EV_DEVICE_REMOVAL, 0, 4));
	ibsim_set("path/delay_ms", 0);
	EXPECT_FALSE(ucma_pending(self->fd, QUIET_MS));
}

TEST_F(route, crowd_shares_one_query)
{
	ASSERT_EQ(0, hold_queries(self, CROWD));
	ibsim_set("path/delay_ms", 0);
	ASSERT_EQ(CROWD, count_events(self->fd, EV_ROUTE_RESOLVED, 0, CROWD));
	EXPECT_EQ(DIFFERS("simultaneous queries for one path are sent once", 1, CROWD),
		  ibsim_get("path/queries"));
	for (int i = 0; i < CROWD; i++)
		EXPECT_EQ(IBSIM_LID(1, 1), be16toh(path_of(self->ids[i]).dlid));
}

TEST_F(route, crowd_shares_an_error)
{
	ibsim_set("path/fail", 1);
	ASSERT_EQ(0, hold_queries(self, 8));
	ibsim_set("path/delay_ms", 0);
	EXPECT_EQ(8, count_events(self->fd, EV_ROUTE_ERROR, -EINVAL, 8));
}

TEST_F(route, crowd_outlives_its_first_member)
{
	ASSERT_EQ(0, hold_queries(self, 8));
	ASSERT_EQ(1, ucma_destroy(self->ids[0]));
	ibsim_set("path/delay_ms", 0);
	EXPECT_EQ(7, count_events(self->fd, EV_ROUTE_RESOLVED, 0, 7));
}

/* ib_sa repeats the lost query only after a tenth of its long timeout. */
TEST_F(route, hasty_id_does_not_wait_for_a_lost_query)
{
	struct cm_id hasty, patient;

	/* The first query also asks for the SA's ClassPortInfo. */
	ASSERT_EQ(0, start_query(self->fd, &hasty, self->dst, SA_TIMEOUT_MS));
	ASSERT_EQ(0, expect_event(self->fd, EV_ROUTE_RESOLVED, NULL));
	ibsim_set("ibsim0/port1/blackhole", 1);
	EXPECT_EQ(0, start_query(ucma_open(), &patient, self->dst, SA_TIMEOUT_MS));
	EXPECT_FALSE(ucma_pending(patient.fd, QUIET_MS));
	ibsim_set("ibsim0/port1/blackhole", 0);
	ASSERT_EQ(0, start_query(self->fd, &hasty, self->dst, 4000));
	EXPECT_EQ(0, expect_event(hasty.fd, EV_ROUTE_RESOLVED, NULL));
}

TEST_F(route, patient_id_outlasts_an_earlier_hasty_one)
{
	struct cm_id hasty, patient;

	ibsim_set("path/delay_ms", IBSIM_HOLD);
	ASSERT_EQ(0, start_query(ucma_open(), &hasty, self->dst, 500));
	ASSERT_EQ(0, start_query(self->fd, &patient, self->dst, SA_TIMEOUT_MS));
	EXPECT_EQ(-ETIMEDOUT, expect_event(hasty.fd, EV_ROUTE_ERROR, NULL));
	EXPECT_FALSE(ucma_pending(patient.fd, QUIET_MS));
	ibsim_set("path/delay_ms", 0);
	EXPECT_EQ(0, expect_event(patient.fd, EV_ROUTE_RESOLVED, NULL));
}

TEST_F(route, hasty_id_does_not_wait_with_a_patient_one)
{
	struct cm_id hasty;

	ASSERT_EQ(0, hold_queries(self, 1));
	ASSERT_EQ(0, start_query(ucma_open(), &hasty, self->dst, 300));
	EXPECT_EQ(-ETIMEDOUT, expect_event(hasty.fd, EV_ROUTE_ERROR, NULL));
	ibsim_set("path/delay_ms", 0);
	EXPECT_EQ(0, expect_event(self->fd, EV_ROUTE_RESOLVED, NULL));
}

/* An SA may choose the path, and its service level, by the service ID. */
TEST_F(route, different_questions_are_all_asked)
{
	const union addr others[] = {
		gid_addr(FAR_GID, PORT + 1), gid_addr(IBSIM_GID(1, 2), PORT),
	};

	ASSERT_EQ(0, hold_queries(self, 1));
	for (int i = 0; i < 2; i++)
		ASSERT_EQ(0, start_query(self->fd, &self->ids[i + 1], others[i], SA_TIMEOUT_MS));
	ibsim_set("path/delay_ms", 0);
	ASSERT_EQ(3, count_events(self->fd, EV_ROUTE_RESOLVED, 0, 3));
	EXPECT_EQ(3, ibsim_get("path/queries"));
	EXPECT_EQ(others[0].ib.sib_sid, path_of(self->ids[1]).service_id);
	EXPECT_EQ(IBSIM_LID(1, 2), be16toh(path_of(self->ids[2]).dlid));
}

TEST_F(route, set_by_the_user)
{
	struct conn conn = { .client = ucma_new(RDMA_PS_TCP) };
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	struct ibv_path_data paths[2] = { { IB_PATH_ALTERNATE }, { PATH_FLAGS } };

	ASSERT_EQ(0, start_query(self->fd, self->ids, self->dst, SA_TIMEOUT_MS));
	ASSERT_EQ(0, expect_event(self->fd, EV_ROUTE_RESOLVED, NULL));
	paths[1].path = path_of(self->ids[0]);
	paths[1].path.qosclass_sl = htobe16(9);

#define SET_PATH(len) ucma_set_option(conn.client, RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, paths, len)
	EXPECT_EQ(-EINVAL, SET_PATH(sizeof(paths)));
	ASSERT_EQ(0, resolve_addr(conn.client, gid_addr(NEAR_GID, 0), self->dst));
	EXPECT_EQ(-EINVAL, SET_PATH(sizeof(paths[0])));
	EXPECT_EQ(-EINVAL, SET_PATH(sizeof(paths) - 1));
	ASSERT_EQ(0, SET_PATH(sizeof(paths)));
	ASSERT_EQ(0, expect_event(conn.client.fd, EV_ROUTE_RESOLVED, NULL));
	EXPECT_EQ(-EINVAL, SET_PATH(sizeof(paths)));

	ASSERT_EQ(0, listen_on(listener, self->dst, 1));
	ASSERT_EQ(0, ucma_connect(conn.client, ucma_param(fake_qpn(), NULL, 0)));
	ASSERT_EQ(0, conn_take(&conn, listener) ?: conn_accept(&conn));
	EXPECT_EQ(9, qp_attr_of(conn.server, IBV_QPS_RTR).ah_attr.sl);
	EXPECT_EQ(1, ibsim_get("path/queries"));
}

TEST_MAIN_WITH(ibsim_load)

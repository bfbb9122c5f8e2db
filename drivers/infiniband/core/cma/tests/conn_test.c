// SPDX-License-Identifier: GPL-2.0-only
/* A connection's state table, and the news that it keeps. Clients crash on a misplaced event. */
#include <kunit/test.h>

#include "conn/conn.h"
#include "conn/state.h"

#define S(name)		CMA_CONN_##name
#define IN(name)	CMA_CONN_IN_##name

static bool is_legal(int state, enum cma_conn_input input)
{
	return cma_conn_next_state(state, input) >= 0;
}

/* @from, and the states that any inputs can lead to from there, as a mask. */
static u32 reachable(enum cma_conn_state from)
{
	u32 found = BIT(from), before;
	int state, input;

	do {
		before = found;
		for (state = 0; state < CMA_CONN_STATES; state++)
			for (input = 0; input < CMA_CONN_INPUTS; input++)
				if ((found & BIT(state)) && is_legal(state, input))
					found |= BIT(cma_conn_next_state(state, input));
	} while (found != before);
	return found;
}

static u32 legal_in(enum cma_conn_input input)
{
	u32 states = 0;
	int state;

	for (state = 0; state < CMA_CONN_STATES; state++)
		if (is_legal(state, input))
			states |= BIT(state);
	return states;
}

static void table_is_complete(struct kunit *test)
{
	int input;

	KUNIT_EXPECT_EQ(test, reachable(S(NEW)), GENMASK(CMA_CONN_STATES - 1, 0));
	for (input = 0; input < CMA_CONN_INPUTS; input++)
		KUNIT_EXPECT_NE_MSG(test, legal_in(input), 0, "input %d", input);
}

static void established_comes_once(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, reachable(S(ESTABLISHED)) & legal_in(IN(ESTABLISH)), 0);
	KUNIT_EXPECT_EQ(test, reachable(S(REFUSED)) & legal_in(IN(ESTABLISH)), 0);
}

static void only_timewait_exit_follows_a_final_event(struct kunit *test)
{
	static const int finals[] = { S(FAILED), S(CLOSED), S(TIMEWAIT), S(EXPIRED), S(CUT) };
	int i, input;

	for (i = 0; i < ARRAY_SIZE(finals); i++) {
		KUNIT_EXPECT_TRUE(test, cma_conn_state_is_over(finals[i]));
		for (input = 0; input < CMA_CONN_INPUTS; input++)
			KUNIT_EXPECT_EQ(test, is_legal(finals[i], input),
					finals[i] == S(TIMEWAIT) && input == IN(EXIT_TIMEWAIT));
	}
}

static void store(struct cma_conn *conn, enum rdma_cm_event_type type, u8 fill, u8 len)
{
	u8 data[U8_MAX];
	struct cma_news news = { .type = type, .param = { data, len } };

	memset(data, fill, len);
	cma_conn_store(conn, &news);
}

static void expect_news(struct kunit *test, struct cma_conn *conn, enum rdma_cm_event_type type,
			u8 fill, u8 len)
{
	const struct cma_news *news = cma_conn_next_news(conn, NULL);

	KUNIT_ASSERT_NOT_NULL(test, news);
	KUNIT_EXPECT_EQ(test, news->type, type);
	KUNIT_EXPECT_EQ(test, news->param.private_data_len, len);
	KUNIT_EXPECT_NULL(test, memchr_inv(news->param.private_data, fill, len));
}

static struct cma_conn *new_conn(struct kunit *test)
{
	struct cma_conn *conn = kunit_kzalloc(test, sizeof(*conn), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, conn);
	spin_lock_init(&conn->lock);
	return conn;
}

static void news_waits_in_order_with_its_data(struct kunit *test)
{
	struct cma_conn *conn = new_conn(test);

	store(conn, RDMA_CM_EVENT_CONNECT_RESPONSE, 1, IB_CM_REP_PRIVATE_DATA_SIZE);
	store(conn, RDMA_CM_EVENT_REJECTED, 2, IB_CM_REJ_PRIVATE_DATA_SIZE);
	expect_news(test, conn, RDMA_CM_EVENT_CONNECT_RESPONSE, 1, IB_CM_REP_PRIVATE_DATA_SIZE);
	expect_news(test, conn, RDMA_CM_EVENT_REJECTED, 2, IB_CM_REJ_PRIVATE_DATA_SIZE);
	KUNIT_EXPECT_NULL(test, cma_conn_next_news(conn, NULL));
}

/* ib_cm does not order its timeouts with its other events. */
static void late_or_repeated_news_is_dropped(struct kunit *test)
{
	struct cma_conn *conn = new_conn(test);

	store(conn, RDMA_CM_EVENT_TIMEWAIT_EXIT, 0, 0);
	store(conn, RDMA_CM_EVENT_DISCONNECTED, 0, 0);
	store(conn, RDMA_CM_EVENT_UNREACHABLE, 0, 0);
	store(conn, RDMA_CM_EVENT_ESTABLISHED, 0, 0);
	expect_news(test, conn, RDMA_CM_EVENT_DISCONNECTED, 0, 0);
	KUNIT_EXPECT_NULL(test, cma_conn_next_news(conn, NULL));
}

static void too_much_data_is_cut_off(struct kunit *test)
{
	struct cma_conn *conn = new_conn(test);

	store(conn, RDMA_CM_EVENT_CONNECT_REQUEST, 1, U8_MAX);
	store(conn, RDMA_CM_EVENT_DISCONNECTED, 2, U8_MAX);
	expect_news(test, conn, RDMA_CM_EVENT_CONNECT_REQUEST, 1, U8_MAX);
	expect_news(test, conn, RDMA_CM_EVENT_DISCONNECTED, 2, CMA_NEWS_DATA - U8_MAX);
}

static struct kunit_case cma_conn_cases[] = {
	KUNIT_CASE(table_is_complete),
	KUNIT_CASE(established_comes_once),
	KUNIT_CASE(only_timewait_exit_follows_a_final_event),
	KUNIT_CASE(news_waits_in_order_with_its_data),
	KUNIT_CASE(late_or_repeated_news_is_dropped),
	KUNIT_CASE(too_much_data_is_cut_off),
	{}
};

static struct kunit_suite cma_conn_suite = {
	.name = "rdma_cm_conn",
	.test_cases = cma_conn_cases,
};

kunit_test_suite(cma_conn_suite);

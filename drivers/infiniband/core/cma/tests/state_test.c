// SPDX-License-Identifier: GPL-2.0-only
/* An id's state table: the lives that it must allow, and what no life may do. */
#include <kunit/test.h>

#include "diag/names.h"
#include "state.h"

#define S(name)		CMA_ID_##name
#define P(name)		RDMA_CM_S_##name
#define IN(name)	CMA_IN_##name
#define END		{ CMA_INPUTS }

struct step {
	enum cma_input input;
	enum cma_id_state then;
};

static const struct life {
	const char *name;
	struct step steps[12];
} lives[] = {
	{ "active side", {
		{ IN(BIND), S(BOUND) },
		{ IN(RESOLVE_ADDR), S(ADDR_QUERY) }, { IN(ADDR_FOUND), S(ADDR_RESOLVED) },
		{ IN(RESOLVE_ROUTE), S(ROUTE_QUERY) }, { IN(ROUTE_FOUND), S(ROUTE_RESOLVED) },
		{ IN(CONNECT), S(CONNECTION) }, END } },
	{ "passive side", { { IN(REQUEST), S(CONNECTION) }, END } },
	{ "second tries", {
		{ IN(BIND), S(BOUND) }, { IN(LISTEN), S(LISTEN) }, { IN(LISTEN_FAILED), S(BOUND) },
		{ IN(RESOLVE_ADDR), S(ADDR_QUERY) }, { IN(ADDR_FAILED), S(BOUND) },
		{ IN(RESOLVE_ADDR), S(ADDR_QUERY) }, { IN(ADDR_FOUND), S(ADDR_RESOLVED) },
		{ IN(RESOLVE_ROUTE), S(ROUTE_QUERY) }, { IN(ROUTE_FAILED), S(ADDR_RESOLVED) },
		{ IN(SET_PATH), S(ROUTE_RESOLVED) }, END } },
	{ "by service", {
		{ IN(BIND), S(BOUND) },
		{ IN(RESOLVE_SERVICE), S(SERVICE_QUERY) }, { IN(SERVICE_FAILED), S(BOUND) },
		{ IN(RESOLVE_SERVICE), S(SERVICE_QUERY) },
		{ IN(SERVICE_FOUND), S(SERVICE_RESOLVED) },
		{ IN(RESOLVE_ROUTE), S(ROUTE_QUERY) }, END } },
	{ "copied route", {
		{ IN(COPY_ROUTE), S(ROUTE_RESOLVED) }, { IN(CONNECT), S(CONNECTION) }, END } },
	{ "multicast member", {
		{ IN(BIND), S(BOUND) }, { IN(JOIN), S(BOUND) },
		{ IN(RESOLVE_ADDR), S(ADDR_QUERY) }, { IN(ADDR_FOUND), S(ADDR_RESOLVED) },
		{ IN(JOIN), S(ADDR_RESOLVED) }, END } },
};

static void life_name(const struct life *life, char *desc)
{
	strscpy(desc, life->name, KUNIT_PARAM_DESC_SIZE);
}

KUNIT_ARRAY_PARAM(life, lives, life_name);

static void life_is_allowed(struct kunit *test)
{
	const struct life *life = test->param_value;
	const struct step *step;
	int state = S(IDLE);

	for (step = life->steps; step->input != CMA_INPUTS; step++) {
		state = cma_state_next(state, step->input);
		KUNIT_ASSERT_EQ_MSG(test, state, step->then, "at step %td", step - life->steps);
	}
}

/* The states that one or more inputs can lead to from @from, as a mask. */
static u32 reachable(enum cma_id_state from)
{
	u32 found = 0, before;
	int state, input, next;

	do {
		before = found;
		for (state = 0; state < CMA_ID_STATES; state++) {
			if (state != from && !(found & BIT(state)))
				continue;
			for (input = 0; input < CMA_INPUTS; input++) {
				next = cma_state_next(state, input);
				if (next >= 0)
					found |= BIT(next);
			}
		}
	} while (found != before);
	return found;
}

/* The states in which @input is legal, as a mask. */
static u32 legal_in(enum cma_input input)
{
	u32 states = 0;
	int state;

	for (state = 0; state < CMA_ID_STATES; state++)
		if (cma_state_next(state, input) >= 0)
			states |= BIT(state);
	return states;
}

/* This catches a state or an input that was added without a row. */
static void table_is_complete(struct kunit *test)
{
	int input;

	KUNIT_EXPECT_EQ(test, reachable(S(IDLE)), GENMASK(CMA_ID_STATES - 1, S(IDLE) + 1));
	for (input = 0; input < CMA_INPUTS; input++)
		KUNIT_EXPECT_NE_MSG(test, legal_in(input), 0, "input %d", input);
}

static void ends_are_final(struct kunit *test)
{
	u32 all = GENMASK(CMA_ID_STATES - 1, 0);

	KUNIT_EXPECT_EQ(test, legal_in(IN(DESTROY)), all & ~BIT(S(DESTROYED)));
	KUNIT_EXPECT_EQ(test, legal_in(IN(REMOVE)), all & ~(BIT(S(DESTROYED)) | BIT(S(REMOVED))));
	KUNIT_EXPECT_EQ(test, reachable(S(REMOVED)), BIT(S(DESTROYED)));
	KUNIT_EXPECT_EQ(test, reachable(S(DESTROYED)), 0);
}

static void ids_connect_only_once(struct kunit *test)
{
	u32 fresh = legal_in(IN(CONNECT)) | legal_in(IN(LISTEN)) | legal_in(IN(RESOLVE_ADDR));

	KUNIT_EXPECT_EQ(test, (BIT(S(CONNECTION)) | reachable(S(CONNECTION))) & fresh, 0);
}

/* iproute2 has these numbers built in. */
static void legacy_numbers(struct kunit *test)
{
	static const enum rdma_cm_id_state states[] = {
		P(IDLE), P(ADDR_QUERY), P(ADDR_RESOLVED), P(ROUTE_QUERY), P(ROUTE_RESOLVED),
		P(ESTABLISHED), P(TIMEWAIT), P(BOUND), P(LISTEN), P(REMOVED), P(DESTROYED),
		P(SERVICE_QUERY), P(SERVICE_RESOLVED),
	};
	u32 i;

	for (i = 0; i < ARRAY_SIZE(states); i++)
		KUNIT_EXPECT_EQ(test, cma_state_legacy(states[i]), i);
	for (i = P(CONNECTING); i <= P(CLOSED); i++)
		KUNIT_EXPECT_EQ(test, cma_state_legacy(i), cma_state_legacy(P(ESTABLISHED)));
}

static struct kunit_case cma_state_cases[] = {
	KUNIT_CASE_PARAM(life_is_allowed, life_gen_params),
	KUNIT_CASE(table_is_complete),
	KUNIT_CASE(ends_are_final),
	KUNIT_CASE(ids_connect_only_once),
	KUNIT_CASE(legacy_numbers),
	{}
};

static struct kunit_suite cma_state_suite = {
	.name = "rdma_cm_state",
	.test_cases = cma_state_cases,
};

kunit_test_suite(cma_state_suite);

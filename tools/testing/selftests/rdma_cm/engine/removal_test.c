// SPDX-License-Identifier: GPL-2.0
/* Destroy and device removal, with an id in every state. */
#include "fixture.h"
#include "roce.h"

#define MAX_STATES	32
#define PROMPT_MS	100

static bool has_id(const struct state *state)
{
	return strcmp(state->cm_state, "gone");
}

static long ms_to_destroy(struct dialog *d)
{
	long start = now_ms();

	call(d, "destroy");
	return now_ms() - start;
}

TEST_F(engine, destroy_is_prompt)
{
	static const char * const repeating[] = { "REQ_SENT", "REP_SENT" };

	for (const struct state *state = states; state->name; state++)
		if (has_id(state))
			EXPECT_WITHIN(0, PROMPT_MS,
				      ms_to_destroy(reach(patient(dialog_new()), state->name)));

	/* Stock goes on repeating after a reject, and waits for that. */
	for (size_t i = 0; i < ARRAY_SIZE(repeating); i++) {
		struct dialog *d = in_state(repeating[i]);

		ASSERT_EQ(0, call(d, "rej"));
		EXPECT_WITHIN(ENGINE_DIFFERS(0, CM_RETRIES * REP_WAIT_MS),
			      ENGINE_DIFFERS(PROMPT_MS, ALL_OVER_MS), ms_to_destroy(d));
	}
}

static void one_in_each_state(struct dialog **all, const struct dialog *like)
{
	for (int i = 0; states[i].name; i++) {
		all[i] = like ? dialog_beside(like) : dialog_new();
		all[i]->service_id += i;
		reach(patient(all[i]), states[i].name);
	}
}

TEST_F(engine, the_client_destroys_its_ids)
{
	struct dialog *all[MAX_STATES];
	long handles, start;

	replug();
	handles = live_handles();
	one_in_each_state(all, NULL);
	start = now_ms();
	ibsim_set("ibsim0/present", 0);
	EXPECT_WITHIN(0, 1000, now_ms() - start);
	pass_ms(0);
	for (int i = 0; states[i].name; i++)
		seen(all[i]);

	/* Nothing of the old device may go on, on the new one either. */
	ibsim_set("ibsim0/present", 1);
	pass_ms(ALL_OVER_MS);
	for (int i = 0; states[i].name; i++) {
		EXPECT_STATE(all[i], "gone");
		EXPECT_SEEN(all[i], "");
	}
	EXPECT_EQ(handles, live_handles());
	in_state("passive ESTABLISHED");
}

TEST_F(engine, ids_outlive_their_device)
{
	static const char * const calls[] = {
		"req", "rep", "rtu", "sidr_req", "sidr_rep", NOTIFY_COMM_EST, "dreq", "drep", "rej",
	};
	struct dialog *all[MAX_STATES];

	/* Here stock's removal never ends. */
	needs_our_engine();
	one_in_each_state(all, NULL);
	for (int i = 0; states[i].name; i++)
		if (has_id(&states[i]))
			call(all[i], "set outlives_device=1");
	ibsim_set("ibsim0/present", 0);
	pass_ms(TIMEWAIT_MS + 100);
	for (int i = 0; states[i].name; i++) {
		take_all(all[i], "TIMEWAIT_EXIT");
		EXPECT_SEEN(all[i], "");
		if (!has_id(&states[i]))
			continue;
		for (size_t j = 0; j < ARRAY_SIZE(calls); j++) {
			EXPECT_GT(0, step(all[i], calls[j]))
				TH_LOG("%s in %s", calls[j], states[i].name);
		}
		EXPECT_WITHIN(0, PROMPT_MS, ms_to_destroy(all[i]));
	}
	ibsim_set("ibsim0/present", 1);
}

TEST_F(engine, while_a_handler_runs)
{
	struct dialog *listener = in_state("LISTEN"), *d = dialog_beside(listener);

	call(listener, "set on=REQ_RECEIVED sleep_ms=100");
	send_msg(d, "REQ");
	send_msg(d, "REJ remote_id=0 about=2 reason=4 ari_length=8");
	replug();
	EXPECT_STATE(d, "gone");
	pass_ms(0);
	EXPECT_EQ(1, take_all(d, "HANDLER_WOKE"));
}

/* ib_core would wait for ever for a GID that the engine still held, or warn. */
TEST_F(engine, on_roce_with_a_lookup_under_way)
{
	struct dialog *all[MAX_STATES], *silent = dialog_on_roce(ROCE_OWN4, "::ffff:10.4.0.100");
	int klog = klog_open();

	one_in_each_state(all, dialog_on_roce(ROCE_OWN4, ROCE_PEER4));
	send_msg(silent, "REQ");
	send_msg(silent, "SIDR_REQ");
	topo_rdma_del(ROCE_DEVICE);
	pass_ms(2000);
	for (int i = 0; states[i].name; i++)
		EXPECT_STATE(all[i], "gone");
	EXPECT_SEEN(silent, "");
	EXPECT_EQ(0, klog_count(klog));
}

static void build(void)
{
	build_engine();
	roce_build();
}

TEST_MAIN_WITH(build)

/* SPDX-License-Identifier: GPL-2.0 */
/* The fixture "engine", whose cases consist of dialogs; see dialog.h. */
#ifndef SELFTESTS_RDMA_CM_ENGINE_FIXTURE_H
#define SELFTESTS_RDMA_CM_ENGINE_FIXTURE_H

#include "harness.h"

#include <err.h>
#include <infiniband/verbs.h>
#include <sys/param.h>

#include "check.h"

/* The kernel's enum ib_qp_type differs from libibverbs' here. */
#define QPT_XRC_INI	9
#define QPT_XRC_TGT	10

/* All that the log holds, as seen() puts it. */
#define EXPECT_SEEN(d, summary)		EXPECT_STREQ(summary, seen(d))
#define EXPECT_STATE(d, state)		EXPECT_STREQ(state, state_of(d))
/* The next message or event called @name has these values. */
#define EXPECT_NEXT(d, name, ...)	EXPECT_STREQ("", check_record(d, name, text(__VA_ARGS__)))
#define EXPECT_WHOLE(d, ...)		EXPECT_STREQ("", check_whole_msg(d, text(__VA_ARGS__)))
#define EXPECT_REPLY(d, ...)		EXPECT_STREQ("", mismatches((d)->reply, text(__VA_ARGS__)))

#define EXPECT_WITHIN(low, high, value) do {	\
	long __value = (value);			\
						\
	EXPECT_LE(low, __value);		\
	EXPECT_GE(high, __value);		\
} while (0)

FIXTURE(engine) {};

/* Cases get stock's timing unless they ask for fast repeats, so that they can count messages. */
FIXTURE_SETUP(engine)
{
	dialogs_open();
	if (!engine_is_stock())
		set_parameter("fast_repeats", false);
}

FIXTURE_TEARDOWN_PARENT(engine)
{
	restore_parameters();
}

static inline void needs_our_engine(void)
{
	if (engine_is_stock())
		skip_test("needs our ib_cm");
}

static inline void start_client(void)
{
	dialogs_prepare();
	client_load();
	at_program_exit(client_unload);
	save_parameters();
}

static inline void build_engine(void)
{
	ibsim_load();
	start_client();
}

#endif

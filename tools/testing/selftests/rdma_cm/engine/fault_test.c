// SPDX-License-Identifier: GPL-2.0
/*
 * Each allocation that our engine makes fails in turn, until a run passes untouched. A client
 * and a peer that try again must still get through. Leaks are left to kmemleak.
 *
 * lab: engine kernels=debug
 */
#include "failslab.h"
#include "fixture.h"
#include "roce.h"

#define TRIES	3

/* Repeats a step until @done is in the log, or without @done until the call succeeds. */
static void insist(struct dialog *d, const char *line, const char *done)
{
	for (int i = 0; i < TRIES; i++) {
		int ret = step(d, line);

		if (ret && ret != -ENOMEM)
			break;
		if (done ? !!take(d, done) : !ret)
			return;
	}
	errx(1, "'%s' does not get through: %s; %s", line, seen(d), d->reply);
}

static void listen_for(struct dialog *d)
{
	insist(d, "insert_listen", NULL);
	d->listener = d->id;
	d->id = 0;
}

static void connect_and_close(struct dialog *d)
{
	insist(d, "create", NULL);
	insist(d, "req private_data=x01", NULL);
	insist(d, "MRA", "MRA_RECEIVED");
	insist(d, "REP", "REP_RECEIVED");
	insist(d, "rtu private_data=x02", NULL);
	insist(d, "REP", "RTU");
	/* Even if it fails, the connection ends. */
	call(d, "dreq");
	send_msg(d, "DREP");
	pass_ms(TIMEWAIT_MS + 50);
	if (!take(d, "TIMEWAIT_EXIT"))
		errx(1, "the connection does not end: %s", seen(d));
}

static void accept_and_be_closed(struct dialog *d)
{
	listen_for(d);
	insist(d, "REQ", "REQ_RECEIVED");
	insist(d, "prepare_mra", NULL);
	insist(d, "REQ", "MRA");
	insist(d, "rep", NULL);
	insist(d, "RTU", "RTU_RECEIVED");
	if (d->own_lid)
		insist(d, "LAP", "LAP_RECEIVED");
	insist(d, "DREQ", "DREQ_RECEIVED");
	call(d, "destroy");
	insist(d, "DREQ", "DREP");
}

static void datagrams(struct dialog *d)
{
	struct dialog *asking = dialog_beside(d);

	insist(d, "SIDR_REQ", "SIDR_REP");
	listen_for(d);
	insist(d, "SIDR_REQ", "SIDR_REQ_RECEIVED");
	insist(d, "sidr_rep", NULL);
	insist(asking, "create", NULL);
	insist(asking, "sidr_req", NULL);
	insist(asking, "SIDR_REP", "SIDR_REP_RECEIVED");
}

static void add_a_device(struct dialog *d)
{
	replug();
}

static struct dialog *on_roce(void)
{
	static int host = 10;

	/* A new host, for which the engine has made nothing yet. */
	topo_ip_in(ROCE_NETDEV, "address add 10.4.0.%d/24 dev peer", ++host);
	return dialog_on_roce(ROCE_OWN4, text("::ffff:10.4.0.%d", host));
}

/* Makes the @nth allocation from now fail. */
static void arm(unsigned int nth)
{
	struct dialog *d;

	/* failslab's count cannot be reset, but a failure leaves it at a multiple of @nth. */
	failslab_set("interval", nth);
	failslab_set("times", 1);
	failslab_set("probability", 100);
	while (!failslab_has_failed()) {
		d = dialog_new();
		if (!call(d, "create"))
			call(d, "destroy");
	}
	failslab_set("times", 1);
}

static unsigned int sweep(void (*scenario)(struct dialog *d), struct dialog *(*make)(void))
{
	unsigned int nth = 0;

	do {
		struct dialog *d = make();

		arm(++nth);
		scenario(d);
		failslab_set("probability", 0);
	} while (failslab_has_failed());
	printf("# %u allocations failed in turn\n", nth - 1);
	return nth - 1;
}

TEST_F(engine, allocations_fail_in_turn)
{
	failslab_only_in("ib_cm", FAILSLAB_SHALLOW);
	EXPECT_LT(0, sweep(connect_and_close, dialog_new));
	EXPECT_LT(0, sweep(accept_and_be_closed, dialog_new));
	EXPECT_LT(0, sweep(datagrams, dialog_new));
	EXPECT_LT(0, sweep(connect_and_close, on_roce));
	EXPECT_LT(0, sweep(accept_and_be_closed, on_roce));
	EXPECT_LT(0, sweep(datagrams, on_roce));
	EXPECT_LT(0, sweep(add_a_device, dialog_new));
	in_state("active ESTABLISHED");
}

static void build(void)
{
	build_engine();
	roce_build();
	at_program_exit(failslab_reset);
}

TEST_MAIN_WITH(build)

// SPDX-License-Identifier: GPL-2.0
/*
 * One thread replaces the rules again and again, while another connects, destroys, removes
 * devices or ends namespaces. The devices are those of stress_topo().
 *
 * lab: ours full smp
 */
#include <fcntl.h>
#include <sched.h>

#include "harness.h"
#include "rules.h"
#include "stress/stress.h"

#define EDITS	rounds(4)

/* Each table gives both timers one value, from two rules. An id must never get a mixture. */
static void edit(void *device)
{
	static atomic_uint serial;
	unsigned int value = 10 + serial++ % 10;

	rules_set("rule add set ack-timeout %u keepalive 60000 dev %s\nrule add set min-rnr %u",
		  value, (char *)device, value);
}

TEST(edits_against_connects_and_destroys)
{
	struct loop editors[2] = {};
	struct cm_id listener;

	edit("rxe0");
	listener = listener_new(RDMA_PS_TCP, RXE_IP4, 0);
	loop_start(&editors[0], edit, "rxe0");
	loop_start(&editors[1], edit, "rxe0");
	while (editors[0].steps < EDITS) {
		struct conn conn = {};

		MUST_SUCCEED(conn_open(&conn, listener, NO_ADDR, ucma_src(listener)));
		for (int i = 0; i < 2; i++) {
			struct cm_id id = i ? conn.server : conn.client;
			struct ib_uverbs_qp_attr rtr, rts;

			MUST_SUCCEED(ucma_init_qp_attr(id, IBV_QPS_RTR, &rtr));
			MUST_SUCCEED(ucma_init_qp_attr(id, IBV_QPS_RTS, &rts));
			EXPECT_LE(10, rtr.min_rnr_timer);
			EXPECT_EQ(rtr.min_rnr_timer, rts.timeout);
		}
		conn_close(&conn);
	}
	loop_stop(&editors[0]);
	loop_stop(&editors[1]);
	close(listener.fd);
	EXPECT_TRUE(no_ids_left());
}

TEST(edits_against_device_removal)
{
	struct loop editor = {}, plugger = {};

	edit("rxe0");
	loop_start(&editor, edit, "rxe0");
	loop_start(&plugger, replug, "rxe0");
	while (editor.steps < EDITS || plugger.steps < EDITS) {
		struct cm_id id = ucma_new(RDMA_PS_TCP);
		int err = resolve_addr(id, NO_ADDR, addr_ip(RXE_IP4, 1));

		EXPECT_TRUE(!err || err == -ENODEV || err == -ENXIO) TH_LOG("error %d", err);
		close(id.fd);
	}
	loop_stop(&editor);
	loop_stop(&plugger);
	/* The name leads to the new device. */
	EXPECT_TRUE(WAIT_FOR(round_trip(RXE_IP4) == topo_rdma_index("rxe0")));
	EXPECT_TRUE(no_ids_left());
}

/* Leaves a namespace that has rules, and whose last holder is an id that they have matched. */
static void visit_namespace(void *unused)
{
	int home = open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC);
	struct cm_id id;

	MUST_SUCCEED(unshare(CLONE_NEWNET));
	rules_set("rule add set persist on dev absent");
	id = ucma_new(RDMA_PS_TCP);
	MUST_SUCCEED(listen_on(id, addr_ip("10.99.0.1", 7300), 0));
	edit("absent");
	MUST_SUCCEED(setns(home, CLONE_NEWNET));
	close(home);
	close(id.fd);
}

TEST(edits_against_namespace_exit)
{
	struct loop editor = {}, visitor = {};

	loop_start(&editor, edit, "rxe0");
	loop_start(&visitor, visit_namespace, NULL);
	while (visitor.steps < EDITS || !editor.steps)
		usleep(10000);
	loop_stop(&editor);
	loop_stop(&visitor);
	EXPECT_EQ(2, tool_count("rule show"));
}

TEST_MAIN_WITH(stress_topo)

// SPDX-License-Identifier: GPL-2.0
/*
 * A device is deleted under ids in every state, while their owner is stopped.
 *
 *   child (SIGSTOP): ids on rxe0 or siw0 of stress_topo()
 *   parent:          rdma link delete, add again, SIGCONT
 *
 * An open verbs file would hold up the removal by itself, so siw, which cannot
 * connect without one, has only the states before a connection.
 *
 * lab: smp
 */
#include <signal.h>

#include "harness.h"
#include "scene.h"

static const struct state {
	void (*set)(struct scene *s);
	int (*then)(struct scene *s);
	bool needs_ib_cm;
} states[] = {
	{ set_bound },
	{ set_bound, do_resolve },
	{ set_bound, do_resolve_slowly },
	{ set_bound, do_listen },
	{ set_resolved },
	{ set_resolved, do_route },
	{ set_bound_ud, do_join, true },
	{ set_routed_ud, do_connect, true },
	{ set_listening, do_connect, true },
	{ set_requested, NULL, true },
	{ set_requested, do_reject, true },
	{ set_replied, NULL, true },
	{ set_established, NULL, true },
	{ set_disconnected, NULL, true },
	{ set_disconnected, do_answer_hang_up, true },
};

/* One removal for @id, and nothing after it; then only destroy works. */
static void check_removed(struct cm_id id)
{
	struct rdma_ucm_event_resp event;
	int removals = 0;

	if (!id.fd)
		return;
	while (ucma_wait(id.fd, &event, 0) >= 0) {
		if (event.id != id.handle)
			continue;
		MUST_SUCCEED(removals);
		removals += event.event == EV_DEVICE_REMOVAL;
	}
	MUST_SUCCEED(removals != 1);
	MUST_SUCCEED(ucma_listen(id, 1) != -ENXIO);
	MUST_SUCCEED(ucma_destroy(id) < 0);
}

static void own_ids(bool iw)
{
	struct cm_id idle = ucma_new(RDMA_PS_TCP), wildcard = ucma_new(RDMA_PS_TCP);
	struct scene scenes[ARRAY_SIZE(states)] = {};
	const char *ip = iw ? SIW_IP4 : RXE_IP4;
	struct conn conn = {};

	MUST_SUCCEED(ucma_listen(wildcard, 1));
	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		if (iw && states[i].needs_ib_cm)
			continue;
		scenes[i] = (struct scene){ .ip = ip, .silent = iw ? SIW_SILENT : RXE_SILENT };
		states[i].set(&scenes[i]);
		if (states[i].then)
			MUST_SUCCEED(states[i].then(&scenes[i]));
	}
	raise(SIGSTOP);

	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		check_removed(scenes[i].conn.client);
		check_removed(scenes[i].listener);
		if (scenes[i].conn.server.fd)
			MUST_SUCCEED(ucma_destroy(scenes[i].conn.server) < 0);
	}
	MUST_SUCCEED(ucma_pending(idle.fd, 0) || ucma_pending(wildcard.fd, 0));
	conn.client = idle;
	MUST_SUCCEED(!iw && !WAIT_FOR(topo_has_gid("rxe0", ip)));
	MUST_SUCCEED(conn_open(&conn, wildcard, NO_ADDR,
			       addr_ip(ip, addr_port(ucma_src(wildcard)))));
	_exit(0);
}

static void remove_under_stopped_owner(char *device)
{
	pid_t owner = fork();
	int status;

	if (!owner)
		own_ids(device[0] == 's');
	MUST_SUCCEED(waitpid(owner, &status, WUNTRACED) != owner || !WIFSTOPPED(status));
	replug(device);
	MUST_SUCCEED(kill(owner, SIGCONT));
	MUST_SUCCEED(waitpid(owner, &status, 0) != owner);
	MUST_SUCCEED(status);
	MUST_SUCCEED(!no_ids_left());
}

TEST(rxe)
{
	remove_under_stopped_owner("rxe0");
}

TEST(siw)
{
	remove_under_stopped_owner("siw0");
}

TEST_MAIN_WITH(stress_topo)

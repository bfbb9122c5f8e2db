// SPDX-License-Identifier: GPL-2.0
/* Runs a sequence on the loaded CM, letting the kernel come to rest after each step. */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "sequence.h"

#define MAX_EVENTS 32

static unsigned int current_step;

static bool on_iw_cm(struct cm_id id)
{
	return ucma_device_index(id) == siw_index;
}

static bool is_local(union addr addr)
{
	int fd = socket(addr.sa.sa_family, SOCK_DGRAM, 0);
	bool local;

	addr.in.sin_port = 0;
	local = !bind(fd, &addr.sa, addr_size(addr)) && strncmp(addr_host(addr), "239.", 4);
	close(fd);
	return local;
}

/* One datagram for which rxe finds no route puts its QP 1 in error for good. */
static bool would_break_rxe(struct cm_id id)
{
	union addr dst = ucma_dst(id);

	return ucma_device_index(id) == rxe_index &&
	       (dst.sa.sa_family == AF_IB || is_wildcard(dst) || is_loopback(dst));
}

/* Only the IW CM gets real QPs. */
static bool dialling(const struct slot *slot)
{
	return slot->waiting && slot->qp;
}

static bool any_dialling(const struct session *session)
{
	for (int i = 0; i < SLOTS; i++)
		if (dialling(&session->slots[i]))
			return true;
	return false;
}

/*
 * iw_cm sleeps until the peer answers, and the peer is this thread. ib_cm, told
 * to reject while it awaits an answer, goes on resending for over a minute.
 */
static bool must_skip(const struct session *session, const struct step *step)
{
	const struct slot *slot = &session->slots[step->slot];

	switch (step->op) {
	case OP_CLOSE:
		return any_dialling(session);
	case OP_CONNECT:
		return on_iw_cm(slot->id) ? !is_local(ucma_dst(slot->id)) :
					    would_break_rxe(slot->id);
	case OP_DESTROY:
	case OP_DISCONNECT:
		return dialling(slot);
	case OP_ACCEPT:
	case OP_ESTABLISH:
	case OP_REJECT:
		return slot->waiting;
	default:
		return false;
	}
}

static void give_qp(struct slot *slot)
{
	if (!slot->qp && on_iw_cm(slot->id))
		slot->qp = qp_create(slot->id, IBV_QPT_RC);
	slot->qpn = slot->qp ? slot->qp->qp->qp_num : slot->qpn ?: fake_qpn();
}

static void reopen(struct session *session, int fd)
{
	int fresh = ucma_open();

	dup2(fresh, fd);
	close(fresh);
	for (int i = 0; i < SLOTS; i++)
		if (session->slots[i].id.fd == fd)
			session->slots[i].id.handle = NO_HANDLE;
}

static void run_step(struct session *session, const struct step *step)
{
	struct slot *slot = &session->slots[step->slot];

	if (must_skip(session, step) ||
	    (step->op == OP_CREATE && (slot->id.handle != NO_HANDLE || slot->qpn))) {
		fputs("result=skipped", session->out);
		return;
	}
	if (step->op == OP_CONNECT || step->op == OP_ACCEPT)
		give_qp(slot);
	if (step->far)
		topo_enter(IBSIM_FAR);

	if (step->op == OP_CLOSE) {
		reopen(session, session->files[step->arg[0]]);
	} else if (step->op == OP_REPLUG) {
		ibsim_set("ibsim1/present", 0);
		ibsim_set("ibsim1/present", 1);
	} else if (step->op == OP_SA_HOLD) {
		ibsim_set("path/delay_ms", step->arg[0] ? IBSIM_HOLD : 0);
	} else if (step->op == OP_SA_FAIL) {
		ibsim_set("path/fail", step->arg[0]);
	} else {
		run_command(session, step);
	}
	if (step->far)
		topo_enter(NULL);
}

/* The slot whose id an event is about; a request gets a new one. */
static struct slot *slot_of(struct session *session, int fd, const struct rdma_ucm_event_resp *ev)
{
	struct slot *slot, *child;

	if (ev->uid < SLOT_UID(0) || ev->uid >= SLOT_UID(SLOTS))
		return NULL;
	slot = &session->slots[ev->uid - SLOT_UID(0)];
	if (ev->event != EV_CONNECT_REQUEST)
		return slot;
	child = &session->slots[FIRST_CHILD + session->children++ % (SLOTS - FIRST_CHILD)];
	child->id = (struct cm_id){ fd, ev->id };
	child->datagram = slot->datagram;
	child->waiting = false;
	return child;
}

/* Events are listed by uid: their order is promised only for each id. */
static void fetch_events(struct session *session, int fd)
{
	static struct rdma_ucm_event_resp events[MAX_EVENTS];
	struct rdma_ucm_event_resp event;
	int count = 0, i;

	while (count < MAX_EVENTS && !ucma_get_event(fd, &event)) {
		for (i = count++; i && events[i - 1].uid > event.uid; i--)
			events[i] = events[i - 1];
		events[i] = event;
	}
	for (i = 0; i < count; i++) {
		struct slot *slot = slot_of(session, fd, &events[i]);

		/* It comes from a timer, at no particular step. */
		if (slot && events[i].event == EV_TIMEWAIT_EXIT) {
			slot->timewaits++;
			continue;
		}
		if (slot && events[i].event > EV_CONNECT_REQUEST)
			slot->waiting = false;
		describe_event(session, slot, &events[i]);
	}
}

static void end_session(struct session *session)
{
	/* Once the listeners and their children are gone, no connect is pending. */
	for (int i = 0; i < SLOTS; i++)
		if (!dialling(&session->slots[i]))
			ucma_destroy(session->slots[i].id);
	wait_until_idle();
	for (int i = 0; i < FILES; i++)
		close(session->files[i]);
	wait_until_idle();
	for (int i = 0; i < SLOTS; i++)
		qp_destroy(session->slots[i].qp);
}

/* From a thread, since the step may be in a sleep that no signal ends. */
static void report_stall(union sigval value)
{
	const struct sequence *seq = value.sival_ptr;

	printf("# stuck in SEED=%lu, after:\n", seq->seed);
	for (unsigned int n = 0; n < seq->length && n <= current_step; n++) {
		printf("#   ");
		describe_step(stdout, &seq->steps[n]);
	}
	run("sed 's/^/# /' /proc/%d/stack", getpid());
	_exit(1);
}

static timer_t start_watchdog(const struct sequence *seq)
{
	const struct itimerspec limit = { .it_value.tv_sec = DEADLINE_MS / 1000 };
	struct sigevent event = {
		.sigev_notify = SIGEV_THREAD,
		.sigev_notify_function = report_stall,
		.sigev_value.sival_ptr = (void *)seq,
	};
	timer_t timer;

	if (timer_create(CLOCK_MONOTONIC, &event, &timer) || timer_settime(timer, 0, &limit, NULL))
		err(1, "watchdog");
	return timer;
}

void replay(const struct world *world, const struct sequence *seq, struct trace *trace)
{
	struct session session = {};
	timer_t watchdog;
	size_t size;

	if (!seq->length)
		return;
	watchdog = start_watchdog(seq);
	for (int i = 0; i < FILES; i++)
		session.files[i] = ucma_open();
	for (int i = 0; i < SLOTS; i++)
		session.slots[i].id = (struct cm_id){ session.files[0], NO_HANDLE };
	for (int i = 0; i < MEMBERSHIPS; i++)
		session.memberships[i] = session.slots[0].id;

	for (unsigned int n = 0; n < seq->length; n++) {
		session.out = open_memstream(&trace->lines[n], &size);
		if (!session.out)
			err(1, "open_memstream");
		if (getenv("TRACE")) {
			printf("# %lu: ", seq->seed);
			describe_step(stdout, &seq->steps[n]);
		}
		current_step = n;
		run_step(&session, &seq->steps[n]);
		wait_until_idle();
		for (int i = 0; i < FILES && !seq->steps[n].leave_events; i++)
			fetch_events(&session, session.files[i]);
		wait_until_idle();
		fclose(session.out);
		if (getenv("TRACE"))
			printf("#     %s\n", trace->lines[n]);
	}
	end_session(&session);
	if (world->simulated) {
		ibsim_set("path/delay_ms", 0);
		ibsim_set("path/fail", 0);
	}
	wait_until_idle();
	timer_delete(watchdog);
}

void trace_free(struct trace *trace)
{
	for (int i = 0; i < MAX_STEPS; i++)
		free(trace->lines[i]);
}

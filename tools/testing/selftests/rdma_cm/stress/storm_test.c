// SPDX-License-Identifier: GPL-2.0
/*
 * Destroy, close and migrate against the events that hit many ids at once.
 *
 *   thread 1:  remove the device, fail the bond over or flip a neighbour, in a loop
 *   thread 2:  make ids in every state, and end them at odd moments
 *
 *   rxe0, siw0 of stress_topo();  rxe1 - rxe1_net (bond) - leg0, leg1  10.4.0.1
 *
 * lab: smp
 */
#include "harness.h"
#include "stress.h"

#define BOND_IP4	"10.4.0.1"
#define CROWD		24

static void build(void)
{
	stress_topo();
	topo_ip("link add rxe1_net up type bond mode active-backup fail_over_mac active\n"
		"link add leg0 master rxe1_net type dummy\n"
		"link add leg1 master rxe1_net type dummy\n"
		"address add " BOND_IP4 "/24 dev rxe1_net");
	plug("rxe1");
}

struct storm {
	const char *src, *dst;
	int event;		/* the one that the storm raises */
	unsigned int seen;
};

/* Goes as far as @depth says, or as the storm allows. */
static struct cm_id make_id(const struct storm *storm, unsigned int depth)
{
	struct cm_id id = ucma_new(depth == 5 ? RDMA_PS_UDP : RDMA_PS_TCP);

	if (ucma_bind(id, addr_ip(storm->src, 0)) || !depth)
		return id;
	if (depth == 1)
		ucma_listen(id, 1);
	else if (depth == 5)
		ucma_join(id, addr_ip(GROUP, 0), 0, TEST_UID);
	else if (depth == 2)
		ucma_resolve_addr(id, NO_ADDR, addr_ip(storm->dst, 1), DEADLINE_MS);
	else if (!resolve_route(id, NO_ADDR, addr_ip(storm->dst, 1)) && depth == 4)
		ucma_connect(id, ucma_param(fake_qpn(), NULL, 0));
	return id;
}

static void end_id(struct storm *storm, struct cm_id id, enum action action)
{
	int old = id.fd, reported, fetched = 0, event, total;

	if (action == CLOSE) {
		close(id.fd);
		return;
	}
	if (action == DESTROY) {
		MUST_SUCCEED(ucma_destroy(id) < 0);
		MUST_SUCCEED(ucma_pending(id.fd, 0));
		close(id.fd);
		return;
	}

	reported = ucma_migrate(&id, ucma_open());
	if (reported == -ENXIO) {
		MUST_SUCCEED(storm->event != EV_DEVICE_REMOVAL);
		reported = -1;
	} else {
		MUST_SUCCEED(reported < 0);
		MUST_SUCCEED(ucma_pending(old, 0));
	}
	while (fetched < 100 && (event = ucma_wait(id.fd, NULL, 0)) >= 0) {
		storm->seen += event == storm->event;
		fetched++;
	}
	total = ucma_destroy(id);
	MUST_SUCCEED(reported < 0 ? total < fetched : total != reported + fetched);
	close(id.fd);
	if (old != id.fd)
		close(old);
}

/* Runs until @step has been made @steps times, and its event has been seen. */
static void weather(struct storm storm, void (*step)(void *), void *arg, unsigned int steps)
{
	long end = now_ms() + 4 * DEADLINE_MS;
	struct cm_id crowd[CROWD];
	struct loop loop;
	unsigned int n;

	for (n = 0; n < CROWD; n++)
		crowd[n] = make_id(&storm, n % 6);
	loop_start(&loop, step, arg);
	for (n = 0; loop.steps < steps || (!storm.seen && now_ms() < end); n++) {
		/* Most slots are seldom drawn, so some ids live through a whole step. */
		unsigned int slot = random() % (random() % 16 ? 4 : CROWD);

		end_id(&storm, crowd[slot], random() % NR_ACTIONS);
		crowd[slot] = make_id(&storm, random() % 6);
		usleep(random() % 500);
	}
	loop_stop(&loop);
	printf("# %u steps, %u ids, %u events fetched\n", loop.steps, n, storm.seen);
	for (n = 0; n < CROWD; n++)
		close(crowd[n].fd);
	MUST_SUCCEED(!storm.seen);
	MUST_SUCCEED(!no_ids_left());
}

TEST(device_removal_on_rxe)
{
	weather((struct storm){ RXE_IP4, RXE_IP4, EV_DEVICE_REMOVAL }, replug, "rxe0", rounds(4));
}

TEST(device_removal_on_siw)
{
	weather((struct storm){ SIW_IP4, SIW_IP4, EV_DEVICE_REMOVAL }, replug, "siw0", rounds(4));
}

static void fail_over(void *unused)
{
	static unsigned int count;

	MUST_SUCCEED(file_write("/sys/class/net/rxe1_net/bonding/active_slave", "leg%u",
				++count % 2));
	usleep(20000);
}

TEST(bond_failover)
{
	weather((struct storm){ BOND_IP4, BOND_IP4, EV_ADDR_CHANGE }, fail_over, NULL, rounds(40));
}

static void flip(void *unused)
{
	static unsigned int count;

	set_neighbour(++count);
	/* Bursts, which find the last flip's work still queued. */
	if (!(count % 4))
		usleep(4000);
}

TEST(neighbour_flips)
{
	set_neighbour(0);
	weather((struct storm){ RXE_IP4, RXE_MUTE, EV_UNREACHABLE }, flip, NULL, rounds(1000));
}

TEST_MAIN_WITH(build)

// SPDX-License-Identifier: GPL-2.0
/*
 * Many threads issue random commands on handles that they share, while devices, addresses,
 * neighbours and namespaces come and go. SEED repeats the commands, though not their timing.
 *
 *   rxe0, siw0 of stress_topo(), and rxe1, siw1, which are replugged; 10.N.0.1 on each
 *
 * lab: ours smp
 */
#include <sched.h>
#include <rdma/rdma_cm_ext.h>

#include "harness.h"
#include "stress.h"

#define THREADS		6
#define FILES		3
#define SLOTS		24
#define SECONDS		10
#define MORE_SECONDS	60
#define PORT		7000
#define PORTS		3

static const char * const hosts[] = {
	RXE_IP4, RXE_IP4, RXE_IP4, SIW_IP4, "10.6.0.1", "10.7.0.1", RXE_IP6,
	"0.0.0.0", "127.0.0.1", RXE_SILENT, RXE_MUTE,
};

static int files[FILES];
/* A file in the high half, and a handle in the low one. */
static atomic_ullong slots[SLOTS];
static atomic_uint seen[EV_TIMEWAIT_EXIT + 1];
static atomic_uint unexpected;

static unsigned int pick(unsigned int *seed, unsigned int below)
{
	return (rand_r(seed) >> 8) % below;
}

static union addr pick_addr(unsigned int *seed)
{
	return addr_ip(hosts[pick(seed, ARRAY_SIZE(hosts))], PORT + pick(seed, PORTS));
}

static struct cm_id unpack(unsigned long long slot)
{
	return (struct cm_id){ slot >> 32, (__u32)slot };
}

/* Shares @id with all threads, in place of another, which is destroyed. */
static void share(unsigned int *seed, struct cm_id id)
{
	unsigned long long old = atomic_exchange(&slots[pick(seed, SLOTS)],
						 (unsigned long long)id.fd << 32 | id.handle);

	if (old)
		ucma_destroy(unpack(old));
}

static struct cm_id create(unsigned int *seed)
{
	struct cm_id id = ucma_new_on(files[pick(seed, FILES)],
				      pick(seed, 5) ? RDMA_PS_TCP : RDMA_PS_UDP);

	if (!pick(seed, 2))
		ucma_set_u32(id, RDMA_OPTION_EXT, RDMA_OPTION_EXT_CONNECT_TIMEOUT,
			     1 + pick(seed, 1000));
	if (!pick(seed, 3))
		ucma_set_u32(id, RDMA_OPTION_EXT, RDMA_OPTION_EXT_KEEPALIVE, 100 + pick(seed, 300));
	return id;
}

static void follow_event(unsigned int *seed, int fd)
{
	struct rdma_ucm_event_resp event;
	struct cm_id id = { fd };

	if (ucma_get_event(fd, &event)) {
		/* Leaves some time to the thread that replugs the devices. */
		usleep(5000);
		return;
	}
	if (event.event >= ARRAY_SIZE(seen)) {
		unexpected++;
		return;
	}
	seen[event.event]++;
	id.handle = event.id;
	if (event.event == EV_ADDR_RESOLVED)
		ucma_resolve_route(id, 100);
	else if (event.event == EV_ROUTE_RESOLVED)
		ucma_connect(id, ucma_param(fake_qpn(), NULL, 0));
	else if (event.event == EV_CONNECT_RESPONSE)
		ucma_establish(id);
	else if (event.event == EV_DISCONNECTED)
		ucma_disconnect(id);
	if (event.event != EV_CONNECT_REQUEST)
		return;
	if (pick(seed, 4))
		ucma_accept(id, ucma_param(fake_qpn(), NULL, 0));
	else if (pick(seed, 2))
		ucma_reject(id, 0, NULL, 0);
	share(seed, id);
}

static void answer_out_of_turn(unsigned int *seed, struct cm_id id)
{
	switch (pick(seed, 4)) {
	case 0:
		ucma_accept(id, ucma_param(fake_qpn(), NULL, 0));
		break;
	case 1:
		ucma_establish(id);
		break;
	case 2:
		ucma_reject(id, 0, NULL, 0);
		break;
	default:
		ucma_notify(id, IBV_EVENT_COMM_EST);
	}
}

static void misuse(unsigned int *seed, struct cm_id id)
{
	struct rdma_ucm_query_route_resp route;
	struct ib_uverbs_qp_attr attr;

	/* After an answer out of turn, stock ib_cm's destroy sleeps for minutes. */
	switch (pick(seed, ENGINE_DIFFERS(16, 12))) {
	case 0:
		ucma_destroy(id);
		break;
	case 1:
		if (ucma_migrate(&id, files[pick(seed, FILES)]) >= 0)
			share(seed, id);
		break;
	case 2:
		ucma_resolve_addr(id, NO_ADDR, pick_addr(seed), 50);
		break;
	case 3:
		ucma_connect(id, ucma_param(fake_qpn(), NULL, 0));
		break;
	case 4:
		ucma_notify(id, IBV_EVENT_PATH_MIG);
		break;
	case 5:
		ucma_join(id, addr_ip(GROUP, 0), pick(seed, 2), 1);
		break;
	case 6:
		ucma_leave(id.fd, pick(seed, 4));
		break;
	case 7:
		ucma_query_route(id, &route);
		ucma_init_qp_attr(id, pick(seed, IBV_QPS_ERR), &attr);
		break;
	case 8:
		ucma_set_u32(id, RDMA_OPTION_EXT, RDMA_OPTION_EXT_KEEPALIVE, 100 * pick(seed, 3));
		break;
	case 9:
		ucma_listen(id, 1);
		break;
	case 10 ... 11:
		ucma_disconnect(id);
		break;
	default:
		answer_out_of_turn(seed, id);
	}
}

static void command(unsigned int *seed)
{
	unsigned int dice = pick(seed, 100);
	struct cm_id id;

	if (dice < 65) {
		follow_event(seed, files[pick(seed, FILES)]);
	} else if (dice < 87) {
		misuse(seed,
		       unpack(slots[pick(seed, SLOTS)] ?: (unsigned long long)files[0] << 32));
	} else {
		id = create(seed);
		if (dice < 95)
			ucma_resolve_addr(id, NO_ADDR, pick_addr(seed), 1 + pick(seed, 200));
		else if (ucma_bind(id, pick_addr(seed)) || (dice < 99 && ucma_listen(id, 2)))
			ucma_destroy(id);
		share(seed, id);
	}
}

static void step(void *seed)
{
	command(seed);
	/* Its later ids are of a namespace that only they keep. */
	if (!pick(seed, 400))
		MUST_SUCCEED(unshare(CLONE_NEWNET));
	else if (!pick(seed, 10))
		topo_enter(NULL);
}

static void shake(void *unused)
{
	static unsigned int serial;

	set_neighbour(serial++);
	replug(serial % 2 ? "rxe1" : "siw1");
	topo_ip("address delete 10.6.0.1/24 dev rxe1_net\naddress add 10.6.0.1/24 dev rxe1_net");
}

TEST(random_commands)
{
	unsigned int seed = atoi(getenv("SEED") ?: "1"), seeds[THREADS];
	struct loop loops[THREADS], shaker;
	struct cm_id anchor;

	TH_LOG("SEED=%u", seed);
	for (int i = 0; i < FILES; i++)
		files[i] = ucma_open();
	/* So that some requests always find a listener. */
	anchor = ucma_new_on(files[0], RDMA_PS_TCP);
	ASSERT_EQ(0, listen_on(anchor, addr_ip("0.0.0.0", PORT), 2));
	loop_start(&shaker, shake, NULL);
	for (int i = 0; i < THREADS; i++) {
		seeds[i] = seed * THREADS + i;
		loop_start(&loops[i], step, &seeds[i]);
	}
	sleep(rounds(SECONDS));
	/* A debug kernel needs longer to get as far. */
	for (int i = 0; i < MORE_SECONDS && (shaker.steps < 2 || seen[EV_ESTABLISHED] < 20); i++)
		sleep(1);
	/* All at once, so that none goes on while another is awaited. */
	for (int i = 0; i < THREADS; i++)
		loops[i].stop = true;
	for (int i = 0; i < THREADS; i++)
		loop_stop(&loops[i]);
	loop_stop(&shaker);
	for (int i = 0; i < FILES; i++)
		close(files[i]);

	TH_LOG("%u requests, %u established, %u disconnected, %u unreachable, %u removals",
	       seen[EV_CONNECT_REQUEST], seen[EV_ESTABLISHED], seen[EV_DISCONNECTED],
	       seen[EV_UNREACHABLE], seen[EV_DEVICE_REMOVAL]);
	EXPECT_LT(0, (int)seen[EV_ESTABLISHED]);
	EXPECT_EQ(0, (int)unexpected);
	EXPECT_TRUE(no_ids_left());
	EXPECT_LE(0, round_trip(RXE_IP4));
	EXPECT_LE(0, round_trip(SIW_IP4));
}

static void build(void)
{
	stress_topo();
	topo_dummy("rxe1_net", 6);
	topo_dummy("siw1_net", 7);
	plug("rxe1");
	plug("siw1");
}

TEST_MAIN_WITH(build)

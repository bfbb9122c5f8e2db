// SPDX-License-Identifier: GPL-2.0
/*
 * Makes a sequence from a seed. Random commands alone would rarely get as far
 * as a connection, so they are mixed into a story that does.
 */
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "sequence.h"

#define PORT 7000
#define ONE_OF(...) pick((const __u32[]){ __VA_ARGS__ }, sizeof((__u32[]){ __VA_ARGS__ }) / 4)

static struct {
	unsigned short state[3];
	struct sequence *seq;
	const struct world *world;
	const struct link *link;
	__u16 ps;
	__u8 qp_type;
	unsigned int noise;
	bool mutate;
} gen;

static const char * const common_hosts[] = {
	"0.0.0.0", "::", "@::", "127.0.0.1", "::1", "@::1", "198.51.100.1", "2001:db8:9::1",
	"239.1.2.3", NULL
};

static const char * const groups[] = {
	"239.1.2.3", "239.1.2.3", "239.1.2.4", "ff0e::1:2", "ff12:a01b::77", "@ff15::42", "0.0.0.0",
	"10.1.0.7", NULL
};

static __u32 below(__u32 limit)
{
	return nrand48(gen.state) / 16 % limit;
}

static bool chance(unsigned int percent)
{
	return below(100) < percent;
}

static __u32 pick(const __u32 *values, size_t count)
{
	return values[below(count)];
}

static const char *pick_host(const char * const *hosts)
{
	size_t count = 0;

	while (hosts[count])
		count++;
	return hosts[below(count)];
}

static const struct link *pick_link(void)
{
	size_t count = 0;

	while (gen.world->links[count].client)
		count++;
	return &gen.world->links[below(count)];
}

static union addr address(const char *host, unsigned int port)
{
	union addr addr;

	if (host[0] != '@')
		return addr_ip(host, port);
	addr = addr_ib(host + 1, gen.ps, port);
	if (chance(gen.noise / 2))
		addr.ib.sib_pkey = htobe16(ONE_OF(0x8001, 0x8004, 0x7fff, 0x0003, 0));
	if (chance(gen.noise / 4))
		addr = addr_ib(host + 1, ONE_OF(RDMA_PS_TCP, RDMA_PS_UDP, RDMA_PS_IB), port);
	if (chance(gen.noise / 4))
		addr.ib.sib_sid_mask = htobe64((__u64)(int)ONE_OF(0, 0xffff, ~0xffff, ~0xff));
	return addr;
}

static union addr any_address(void)
{
	const struct link *link = chance(70) ? gen.link : pick_link();
	const char * const of_link[] = { link->client, link->server, link->any, NULL };
	const char * const *hosts = of_link;

	if (chance(40))
		hosts = chance(50) ? common_hosts : gen.world->other_hosts;
	return address(pick_host(hosts), ONE_OF(0, PORT, PORT, PORT + 1));
}

static __u32 data_length(void)
{
	if (!chance(gen.noise))
		return below(57);
	return ONE_OF(56, 57, 92, 93, 136, 137, 148, 149, 180, 181, 196, 197, 216, 217, 220, 255);
}

/* Arguments that usually work; a story overwrites those that it depends on. */
static void fill_arguments(struct step *step)
{
	__u32 *arg = step->arg;

	switch (step->op) {
	case OP_CREATE:
		arg[0] = chance(80) ? gen.ps : ONE_OF(RDMA_PS_TCP, RDMA_PS_UDP, RDMA_PS_IB, 2, 1);
		arg[1] = chance(80) ? gen.qp_type :
				      ONE_OF(0, IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD, 9);
		arg[2] = below(FILES);
		break;
	case OP_RESOLVE_ADDR:
	case OP_RESOLVE_IP:
		step->dst = any_address();
		step->src = chance(50) ? any_address() : NO_ADDR;
		break;
	case OP_BIND:
	case OP_BIND_IP:
		step->src = chance(97) ? any_address() : NO_ADDR;
		break;
	case OP_RESOLVE_ROUTE:
		arg[0] = chance(97) ? 600000 : 0;
		break;
	case OP_LISTEN:
		arg[0] = ONE_OF(0, 1, 8, 8, 100000);
		break;
	case OP_CONNECT:
	case OP_ACCEPT:
		arg[0] = data_length();
		arg[1] = chance(50) ? below(1 << 24) : 0;
		arg[2] = chance(80) ? 0 : ONE_OF(0x01234567, 0x4242);
		break;
	case OP_REJECT:
		arg[0] = data_length();
		arg[1] = ONE_OF(0, 0, REJ_CONSUMER, REJ_VENDOR_OPTION, REJ_TIMEOUT);
		break;
	case OP_NOTIFY:
		arg[0] = ONE_OF(IBV_EVENT_COMM_EST, IBV_EVENT_COMM_EST, IBV_EVENT_SQ_DRAINED, 0);
		break;
	case OP_QP_ATTR:
		arg[0] = chance(85) ? IBV_QPS_INIT + below(3) : below(8);
		break;
	case OP_OPTION:
		arg[0] = below(5);
		/* On stock an ACK timeout above 31 can overflow a shift in ib_cm. */
		arg[1] = ONE_OF(0, 1, 1, 14, 0x18);
		arg[2] = chance(5) ? below(9) : arg[0] == 1 || arg[0] == 2 ? 4 : 1;
		break;
	case OP_SET_PATH:
		arg[0] = chance(90) ? 0x2b : below(64);
		break;
	case OP_JOIN:
	case OP_JOIN_IP:
		step->dst = address(pick_host(groups), 0);
		arg[0] = step->op == OP_JOIN ? ONE_OF(0, 0, 0, 1, 1, 2) : 0;
		break;
	case OP_LEAVE:
		arg[0] = below(2);
		break;
	case OP_MIGRATE:
	case OP_CLOSE:
		arg[0] = below(FILES);
		break;
	case OP_QUERY:
		arg[0] = chance(98) ? below(3) : 4;
		break;
	case OP_SA_HOLD:
	case OP_SA_FAIL:
		arg[0] = below(2);
		break;
	default:
		break;
	}
}

static struct step *append(enum op op, unsigned int slot)
{
	static struct step overflow;
	struct sequence *seq = gen.seq;
	struct step *step = seq->length < MAX_STEPS ? &seq->steps[seq->length++] : &overflow;

	*step = (struct step){ .op = op, .slot = slot };
	fill_arguments(step);
	step->wrong_file = chance(1) && gen.noise;
	step->leave_events = chance(gen.noise / 3);
	if (gen.mutate && ops[op].in && chance(8)) {
		step->mutation = ONE_OF(MUTATE_IN, MUTATE_OUT, MUTATE_BYTE, MUTATE_BYTE);
		step->mutate_at = below(chance(50) && ops[op].in > 48 ? 48 : ops[op].in);
		step->mutate_to = chance(50) ? ONE_OF(0, 1, 4, 8, 0xff) : below(256);
	}
	return step;
}

static void look_at(unsigned int slot)
{
	append(ONE_OF(OP_QUERY, OP_QUERY, OP_QUERY, OP_QUERY_ROUTE, OP_QP_ATTR, OP_QP_ATTR), slot);
}

static void random_step(unsigned int slot)
{
	enum op op = below(OPS);

	if ((op == OP_REPLUG && !gen.world->replug) || (op > OP_REPLUG && !gen.world->simulated))
		op = OP_OPTION;
	/* These end a story, so they are rarer. */
	if ((op == OP_CLOSE || op == OP_REPLUG) && chance(70))
		op = OP_QP_ATTR;
	append(op, op == OP_CREATE ? slot % FIRST_CHILD : slot);
}

/* A step of the story, which noise may precede. */
static struct step *tell(enum op op, unsigned int slot)
{
	const struct sequence *seq = gen.seq;

	if (seq->length && chance(40))
		look_at(seq->steps[seq->length - 1].slot);
	while (op != OP_CREATE && chance(gen.noise))
		random_step(chance(70) ? slot : seq->steps[below(seq->length)].slot);
	return append(op, slot);
}

static void create(unsigned int slot, bool far)
{
	struct step *step = tell(OP_CREATE, slot);

	step->far = far;
	if (!chance(gen.noise)) {
		step->arg[0] = gen.ps;
		step->arg[1] = gen.qp_type;
	}
	while (chance(25))
		append(OP_OPTION, slot);
}

static void bind_to(unsigned int slot, const char *host, unsigned int port)
{
	struct step *step = tell(host[0] != '@' && chance(20) ? OP_BIND_IP : OP_BIND, slot);

	if (!chance(gen.noise / 2))
		step->src = address(host, port);
}

static void resolve(unsigned int slot)
{
	const struct link *link = gen.link;
	struct step *step;

	if (chance(25))
		bind_to(slot, chance(70) ? link->client : link->any, chance(80) ? 0 : PORT + slot);
	step = tell(link->any[0] != '@' && chance(20) ? OP_RESOLVE_IP : OP_RESOLVE_ADDR, slot);
	if (chance(gen.noise / 2))
		return;
	step->src = chance(50) ? address(link->client, 0) : NO_ADDR;
	step->dst = address(link->server, PORT);
}

static void finish_connection(unsigned int client, unsigned int child)
{
	if (chance(25)) {
		tell(ONE_OF(OP_REJECT, OP_REJECT, OP_DESTROY), chance(80) ? child : client);
	} else {
		tell(OP_ACCEPT, child);
		tell(chance(90) ? OP_ESTABLISH : OP_REJECT, client);
	}
	for (int n = below(4); n; n--)
		tell(chance(80) ? OP_DISCONNECT : OP_DESTROY, chance(50) ? client : child);
	look_at(client);
	look_at(child);
}

static void connection_story(void)
{
	unsigned int clients = chance(75) ? 1 : 2;

	create(0, gen.link->far);
	bind_to(0, chance(50) ? gen.link->server : gen.link->any, PORT);
	tell(OP_LISTEN, 0);
	for (unsigned int slot = 1; slot <= clients; slot++) {
		create(slot, false);
		resolve(slot);
		tell(chance(90) ? OP_RESOLVE_ROUTE : OP_SET_PATH, slot);
	}
	for (unsigned int slot = 1; slot <= clients; slot++)
		tell(OP_CONNECT, slot)->leave_events = chance(20);
	for (unsigned int slot = 1; slot <= clients; slot++)
		finish_connection(slot, FIRST_CHILD + slot - 1);
	tell(OP_DESTROY, below(2));
}

static void multicast_story(void)
{
	create(0, false);
	if (chance(50))
		bind_to(0, gen.link->client, 0);
	else
		resolve(0);
	for (int n = 2 + below(4); n; n--)
		tell(ONE_OF(OP_JOIN, OP_JOIN, OP_JOIN_IP, OP_LEAVE), 0);
	tell(OP_DESTROY, 0);
}

static void address_story(void)
{
	for (unsigned int slot = 0; slot < FIRST_CHILD; slot++)
		create(slot, false);
	for (int n = 0; n < 10; n++)
		tell(ONE_OF(OP_BIND, OP_BIND, OP_BIND, OP_LISTEN, OP_RESOLVE_ADDR, OP_RESOLVE_ROUTE,
			    OP_OPTION), below(FIRST_CHILD));
}

void generate(struct sequence *seq, const struct world *world, unsigned long seed, bool mutate)
{
	const __u64 mixed = (seed + 1) * 0x9e3779b97f4a7c15ULL >> 16;
	unsigned int story;

	memcpy(gen.state, &mixed, sizeof(gen.state));
	seq->seed = seed;
	seq->length = 0;
	gen.seq = seq;
	gen.world = world;
	gen.mutate = mutate;
	gen.link = pick_link();
	gen.noise = ONE_OF(0, 10, 20, 35);
	story = below(10);
	gen.ps = ONE_OF(RDMA_PS_TCP, RDMA_PS_TCP, RDMA_PS_TCP, RDMA_PS_UDP, RDMA_PS_IB);
	if (story == 0)
		gen.ps = ONE_OF(RDMA_PS_UDP, RDMA_PS_UDP, RDMA_PS_IB, RDMA_PS_IPOIB);
	gen.qp_type = story ? ONE_OF(IBV_QPT_RC, IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD) : IBV_QPT_UD;
	/* Stock makes these RC, so little of such a story could be compared. */
	if (gen.ps == RDMA_PS_TCP && gen.qp_type == IBV_QPT_UC && chance(80))
		gen.qp_type = IBV_QPT_RC;

	if (story == 0)
		multicast_story();
	else if (story < 3)
		address_story();
	else
		connection_story();
}

// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "storm/net.h"

#define MAX_EVENTS	BIT(20)
#define LATENCY		(20 * US)

struct node {
	struct host host;
	ktime_t busy_until;	/* with the messages in its receive queue */
	bool down;
};

struct flight {
	union icm_mad mad;
	u32 from;
	__be32 conn_id;		/* of the sender, or 0 */
	bool in_queue;
};

/* A call of @action, or else the next stage of @flight. */
struct event {
	ktime_t time;
	u64 serial;
	void (*action)(u32 address, u32 value);
	struct flight *flight;
	u32 address, value;
};

struct net_counts net_counts;

static struct net_settings settings;
static struct node *nodes;
static u32 n_nodes;
static u64 random_state;

/* A binary heap, earliest first, from index 1. */
static struct event heap[MAX_EVENTS];
static u32 n_events;

static bool is_before(const struct event *a, const struct event *b)
{
	return a->time < b->time || (a->time == b->time && a->serial < b->serial);
}

static void push(struct event event)
{
	static u64 serial;
	u32 i = ++n_events;

	require(i < MAX_EVENTS, "the network is flooded");
	event.serial = serial++;
	for (; i > 1 && is_before(&event, &heap[i / 2]); i /= 2)
		heap[i] = heap[i / 2];
	heap[i] = event;
}

static struct event pop(void)
{
	struct event first = heap[1], last = heap[n_events--];
	u32 i = 1, child;

	for (; (child = 2 * i) <= n_events; i = child) {
		child += child < n_events && is_before(&heap[child + 1], &heap[child]);
		if (!is_before(&heap[child], &last))
			break;
		heap[i] = heap[child];
	}
	heap[i] = last;
	return first;
}

/* The caller then calls host_init() on each. */
void net_start(const struct net_settings *chosen, u32 n_hosts, u64 seed)
{
	settings = *chosen;
	n_nodes = n_hosts;
	nodes = calloc(n_hosts, sizeof(*nodes));
	if (!nodes)
		abort();
	random_state = seed;
	net_counts = (struct net_counts){};
	now = 1000 * MS;
}

void net_end(void)
{
	for (u32 i = 0; i < n_nodes; i++)
		host_free(&nodes[i].host);
	free(nodes);
}

struct host *net_host(u32 address)
{
	return &nodes[address].host;
}

void net_set_down(u32 address, bool down)
{
	nodes[address].down = down;
}

/* The upper half of a linear congruential generator. */
u32 net_random(u32 limit)
{
	random_state = random_state * 6364136223846793005 + 1;
	return (random_state >> 32) * limit >> 32;
}

void net_later(ktime_t delay, void (*action)(u32 address, u32 value), u32 address, u32 value)
{
	push((struct event){ now + delay, .action = action, .address = address, .value = value });
}

static void forward(struct flight *flight, u32 to, ktime_t time)
{
	push((struct event){ time, .flight = flight, .address = to });
}

void net_send(struct host *from, u32 to, const union icm_mad *mad, struct conn *conn)
{
	int copies = 1 + (net_random(1000) < settings.duplicates);

	net_counts.sent++;
	while (copies--) {
		struct flight *flight = malloc(sizeof(*flight));

		if (!flight)
			abort();
		*flight = (struct flight){ *mad, from->address, conn ? conn->m.local_id : 0 };
		forward(flight, to, now + LATENCY + US * net_random(settings.jitter_us));
	}
}

static void lose(struct flight *flight)
{
	struct conn *sender = host_recall(net_host(flight->from), flight->conn_id);

	trace("%s is lost", mad_name(&flight->mad));
	if (sender)
		excuse_loss(sender, icm_mad_type(&flight->mad));
	free(flight);
}

static void arrive(struct node *node, struct flight *flight)
{
	ktime_t each = settings.receive_us * US;

	if (node->down || (!flight->in_queue && net_random(1000) < settings.loss)) {
		lose(flight);
	} else if (flight->in_queue) {
		trace("host %u receives %s", node->host.address, mad_name(&flight->mad));
		node->host.engine->receive(&node->host, flight->from, &flight->mad);
		free(flight);
	} else if (node->busy_until - now >= RECEIVE_QUEUE * each) {
		net_counts.overflowed++;
		lose(flight);
	} else {
		node->busy_until = max(node->busy_until, now) + each;
		flight->in_queue = true;
		forward(flight, node->host.address, node->busy_until);
	}
}

/* Timers are never cancelled, so most find nothing due. */
static void fire(u32 address, u32 id)
{
	struct conn *conn = host_find(net_host(address), id);
	ktime_t due = conn ? icm_machine_due(&conn->m) : 0;

	if (!due || due > now)
		return;
	trace("%s: the timer fires", conn_name(conn));
	conn->host->engine->tick(conn);
}

void net_timer_set(struct conn *conn)
{
	ktime_t due = icm_machine_due(&conn->m);

	if (due)
		net_later(max(due - now, 0), fire, conn->host->address, conn->m.local_id);
}

/* Until no packet, timer or action is left. */
void net_run(void)
{
	ktime_t limit = now + 3600000 * MS;

	while (n_events) {
		struct event event = pop();

		now = event.time;
		require(now < limit, "the hosts are still busy after an hour");
		if (event.action)
			event.action(event.address, event.value);
		else
			arrive(&nodes[event.address], event.flight);
	}
}

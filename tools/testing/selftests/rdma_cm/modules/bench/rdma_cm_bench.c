// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel client of the benchmark. Write to the parameter "command":
 *
 *   sleep-addr, sleep-route  returns once a handler sleeps in that event
 *   reap                     waits for the sleeper, and destroys its id
 *   resolve                  resolves an address and route on another id
 */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <rdma/rdma_cm.h>

#define LOCAL_ADDR	0xc0000201	/* as in bench/bench.h */
#define SLEEP_MS	1000
#define TIMEOUT_MS	60000

struct client {
	struct rdma_cm_id *id;
	enum rdma_cm_event_type last;
	bool sleeps;
	int status;
	struct completion reached;
};

/* The parameter's lock serialises the commands. */
static struct client sleeper = { .sleeps = true };

static int handler(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct client *client = id->context;

	if (event->event == RDMA_CM_EVENT_ADDR_RESOLVED && event->event != client->last &&
	    !rdma_resolve_route(id, TIMEOUT_MS))
		return 0;

	client->status = event->event == client->last ? 0 : -EIO;
	complete(&client->reached);
	if (client->sleeps)
		msleep(SLEEP_MS);
	return 0;
}

static void stop(struct client *client)
{
	if (client->id)
		rdma_destroy_id(client->id);
	client->id = NULL;
}

static int run_until(struct client *client, enum rdma_cm_event_type last)
{
	struct sockaddr_in dst = {
		.sin_family = AF_INET,
		.sin_addr.s_addr = htonl(LOCAL_ADDR),
		.sin_port = htons(1),
	};
	struct rdma_cm_id *id;
	int ret;

	stop(client);
	init_completion(&client->reached);
	client->last = last;
	id = rdma_create_id(&init_net, handler, client, RDMA_PS_TCP, IB_QPT_RC);
	if (IS_ERR(id))
		return PTR_ERR(id);
	client->id = id;

	ret = rdma_resolve_addr(id, NULL, (struct sockaddr *)&dst, TIMEOUT_MS);
	return ret ?: wait_for_completion_killable(&client->reached) ?: client->status;
}

static int set_command(const char *text, const struct kernel_param *param)
{
	struct client other = {};
	int ret = 0;

	if (sysfs_streq(text, "sleep-addr"))
		ret = run_until(&sleeper, RDMA_CM_EVENT_ADDR_RESOLVED);
	else if (sysfs_streq(text, "sleep-route"))
		ret = run_until(&sleeper, RDMA_CM_EVENT_ROUTE_RESOLVED);
	else if (sysfs_streq(text, "reap"))
		stop(&sleeper);
	else if (sysfs_streq(text, "resolve"))
		ret = run_until(&other, RDMA_CM_EVENT_ROUTE_RESOLVED);
	else
		ret = -EINVAL;
	stop(&other);
	return ret;
}

static const struct kernel_param_ops command_ops = { .set = set_command };
module_param_cb(command, &command_ops, NULL, 0200);

static void __exit rdma_cm_bench_exit(void)
{
	stop(&sleeper);
}
module_exit(rdma_cm_bench_exit);

MODULE_DESCRIPTION("Kernel client for the RDMA CM benchmark");
MODULE_LICENSE("GPL");

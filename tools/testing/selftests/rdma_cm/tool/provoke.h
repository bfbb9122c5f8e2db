/* SPDX-License-Identifier: GPL-2.0 */
/* The cases of reasons_test.c, whose picture shows the devices that they use. */
#ifndef SELFTESTS_RDMA_CM_PROVOKE_H
#define SELFTESTS_RDMA_CM_PROVOKE_H

#include <err.h>
#include <errno.h>
#include <rdma/rdma_cm_ext.h>
#include <rdma/rdma_cm_netlink.h>

#include "ibsim.h"
#include "tool.h"

#define PORT		7000
#define WAIT_MS		300
#define UCM_SYSCTL	"/proc/sys/net/rdma_ucm/"
#define STRICT_MTU	"/proc/sys/net/rdma_cm/strict_mtu"
#define MAX_REQUESTS	"/sys/module/ib_cm/parameters/max_requests"

/* A case runs in a process of its own, which ends if a step goes another way. */
#define step(wanted, call) check_step(wanted, call, #call)

struct provocation {
	enum rdma_cm_reason reason;
	const char *name;
	void (*provoke)(void);
	const char *says;	/* a part of the tool's text, with the facts */
	const char *advises;	/* a part of its advice, or NULL */
	/* Called before and after the case, in the process that reads the history. */
	void (*setting)(bool begin);
	bool needs_our_engine;
	const char *needs_kernel;	/* the oldest version on which the fault can be provoked */
};

#define CASE(reason, provoke, ...) { RDMA_CM_R_##reason, #reason, provoke, __VA_ARGS__ }

extern const struct provocation netns_cases[], local_cases[], host_cases[], peer_cases[],
				link_cases[], tap_cases[];

/* reasons_test.c: for a record that no event announces, and that an exit could forestall. */
void await_record(void);

/* provoke_tap.c */
bool names_every_status(__u16 ps);

static inline void check_step(int wanted, int got, const char *call)
{
	if (got != wanted)
		errx(1, "%s gave %d, not %d", call, got, wanted);
}

static inline struct cm_id new_listener(const char *ip, __u32 backlog)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	step(0, listen_on(id, addr_ip(ip, PORT), backlog));
	return id;
}

static inline struct cm_id new_uc_id(void)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	step(0, ucma_set_u32(id, RDMA_OPTION_EXT, RDMA_OPTION_EXT_QP_TYPE, IBV_QPT_UC));
	return id;
}

static inline void set_wait(struct cm_id id, int option)
{
	step(0, ucma_set_u32(id, RDMA_OPTION_EXT, option, WAIT_MS));
}

static inline void start(struct conn *conn, const char *ip)
{
	step(0, conn_start(conn, NO_ADDR, addr_ip(ip, PORT)));
}

static inline struct conn connected_to(union addr addr)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	struct conn conn = {};

	step(0, listen_on(listener, addr, 1));
	step(0, conn_open(&conn, listener, NO_ADDR, addr));
	return conn;
}

/* A request that gives up after @ms. */
static inline struct conn impatient_request(const char *ip, __u32 ms)
{
	struct conn conn = { .client = ucma_new(RDMA_PS_TCP) };

	step(0, ucma_set_u32(conn.client, RDMA_OPTION_EXT, RDMA_OPTION_EXT_CONNECT_TIMEOUT, ms));
	start(&conn, ip);
	return conn;
}

static inline void times_out(struct conn conn)
{
	step(-ETIMEDOUT, expect_event(conn.client.fd, EV_UNREACHABLE, NULL));
}

#endif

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

/* A case runs in a process of its own, which ends if a step goes another way. */
#define step(wanted, call) check_step(wanted, call, #call)

struct provocation {
	enum rdma_cm_reason reason;
	const char *name;
	void (*provoke)(void);
	const char *says;	/* a part of the tool's text, with the facts */
};

#define CASE(reason, provoke, says) { RDMA_CM_R_##reason, #reason, provoke, says }

extern const struct provocation local_cases[], peer_cases[];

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

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* What is known of a connection, for those who only look. A reader may see it half new. */
#ifndef CMA_BASE_FACTS_H
#define CMA_BASE_FACTS_H

#include <linux/if.h>
#include <linux/ktime.h>
#include <linux/slab.h>

#include "base/owner.h"

/* Whoever has asked for connections to be killed. @who holds only its pid. */
struct cma_killer {
	refcount_t refs;
	struct cma_owner who;
};

/* What is not known is 0. */
struct cma_facts {
	ktime_t established;
	ktime_t event_at;
	struct cma_killer *killer;	/* held; set once */
	u32 peer_qpn;
	u32 repeats;
	u32 response_us;	/* from our request or accept to the peer's answer */
	u16 path_mtu;		/* bytes */
	u16 port_mtu;		/* bytes, if that is less */
	u8 event;		/* enum rdma_cm_net_event, the last one */
	char gone_netdev[IFNAMSIZ];	/* its name, once it has been removed */
};

static inline void cma_facts_note(struct cma_facts *facts, u8 event, ktime_t when)
{
	WRITE_ONCE(facts->event, event);
	WRITE_ONCE(facts->event_at, when);
}

static inline void cma_killer_put(struct cma_killer *killer)
{
	if (killer && refcount_dec_and_test(&killer->refs)) {
		put_pid(killer->who.pid);
		kfree(killer);
	}
}

#endif /* CMA_BASE_FACTS_H */

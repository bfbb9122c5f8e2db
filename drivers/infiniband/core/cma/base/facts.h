/* SPDX-License-Identifier: GPL-2.0-only */
/* What is known of a connection, for those who only look. A reader may see it half new. */
#ifndef CMA_BASE_FACTS_H
#define CMA_BASE_FACTS_H

#include <linux/ktime.h>

/* What is not known is 0. */
struct cma_facts {
	ktime_t established;
	ktime_t event_at;
	u32 peer_qpn;
	u32 repeats;
	u32 response_us;	/* from our request or accept to the peer's answer */
	u16 path_mtu;		/* bytes */
	u16 port_mtu;		/* bytes, if that is less */
	u8 event;		/* enum rdma_cm_net_event, the last one */
};

#endif /* CMA_BASE_FACTS_H */

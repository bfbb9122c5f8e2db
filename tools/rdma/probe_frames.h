/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMACM_PROBE_FRAMES_H
#define RDMACM_PROBE_FRAMES_H

#include <stdint.h>
#include <rdma/rdma_cma.h>

/* Sizes are bytes of payload, as path MTUs are. */
struct frames {
	unsigned int mtu;
	unsigned int largest;		/* that the peer acknowledged */
	const char *unchecked;		/* why there is no result, or NULL */
};

struct frames check_frames(struct rdma_cm_id *id, uint32_t timeout_ms);
uint64_t probe_now_us(void);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RDMACM_PROBE_H
#define RDMACM_PROBE_H

#include <rdma/rdma_cma.h>

#include "rdmacm.h"

/* Sizes are bytes of payload, as path MTUs are. */
struct frames {
	unsigned int mtu;
	unsigned int largest;		/* that the peer acknowledged */
	const char *unchecked;		/* why there is no result, or NULL */
};

struct outcome {
	const char *step;
	uint64_t us;
	const char *error;		/* what a program would have seen; NULL on success */
	struct json_object *failure;	/* the explanation of @error, or NULL */
};

/* probe_frames.c */
struct frames check_frames(struct rdma_cm_id *id, uint32_t timeout_ms);
uint64_t probe_now_us(void);

/* probe_report.c */
void report_step(struct json_object *results, struct rdma_cm_id *id, const struct outcome *outcome);
bool report_frames(struct json_object *results, const struct frames *frames, uint64_t us);

#endif

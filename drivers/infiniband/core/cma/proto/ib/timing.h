/* SPDX-License-Identifier: GPL-2.0-only */
/* The IB CM's times, which are 4.096 us times 2 to the power given. */
#ifndef CMA_PROTO_IB_TIMING_H
#define CMA_PROTO_IB_TIMING_H

#include <linux/minmax.h>
#include <linux/types.h>

#define CMA_IB_TIME_1MS		8
#define CMA_IB_TIME_MIN		14
#define CMA_IB_TIME_250MS	16
#define CMA_IB_TIME_DEFAULT	20	/* four seconds */
#define CMA_IB_TIME_MAX		31

/* ib_cm sends each message this many times more; the field has four bits. */
#define CMA_IB_RETRIES		15

/* As ib_cm rounds it. */
static inline u32 cma_ib_time_ms(u8 time)
{
	return 1U << (clamp_t(u8, time, CMA_IB_TIME_1MS, CMA_IB_TIME_MAX) - CMA_IB_TIME_1MS);
}

#endif /* CMA_PROTO_IB_TIMING_H */

/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * Options that rdma-cm-ng adds to rdma_set_option().
 *
 * The kernel's own connection manager answers all of them with ENOSYS, so a
 * program can fall back. A wrong size, value or state gives EINVAL and leaves
 * the id as it was.
 */
#ifndef _UAPI_RDMA_CM_EXT_H
#define _UAPI_RDMA_CM_EXT_H

#include <linux/types.h>

/* The level: "NG", far from the numbers that upstream counts up from 0. */
#define RDMA_OPTION_EXT		0x4e47

enum {
	/* __u32, IBV_QPT_RC or IBV_QPT_UC; TCP port space, before bind. */
	RDMA_OPTION_EXT_QP_TYPE		= 0,
	/* struct rdma_ext_device; before bind. ENODEV if there is none such. */
	RDMA_OPTION_EXT_DEVICE		= 1,
	/* __u32, ms; 0 keeps the transport's own timers. */
	RDMA_OPTION_EXT_CONNECT_TIMEOUT	= 2,
	/* __u32, ms; 0 is off, else at least RDMA_EXT_KEEPALIVE_MIN_MS. */
	RDMA_OPTION_EXT_KEEPALIVE	= 3,
	/* __u8, 0 to 31, coded as ibv_qp_attr's min_rnr_timer. */
	RDMA_OPTION_EXT_MIN_RNR_TIMER	= 4,
	/* __u32, 0 or 1; before bind. The listener outlives its address and device. */
	RDMA_OPTION_EXT_PERSIST		= 5,
};

#define RDMA_EXT_KEEPALIVE_MIN_MS	100
/* The longest connect timeout or keepalive time: a day. */
#define RDMA_EXT_WAIT_MAX_MS		86400000

struct rdma_ext_device {
	char name[64];	/* as in "rdma link", terminated */
	__u32 port;	/* 0 for any */
};

#endif /* _UAPI_RDMA_CM_EXT_H */

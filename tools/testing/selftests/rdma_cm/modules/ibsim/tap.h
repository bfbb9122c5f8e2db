/* SPDX-License-Identifier: GPL-2.0 */
/* One read or write of the file "tap/wire": a datagram for QP 1. User space includes this too. */
#ifndef IBSIM_TAP_H
#define IBSIM_TAP_H

#include <linux/types.h>

#define IBSIM_TAP_MAD_SIZE	256

struct ibsim_tap_packet {
	__u64 sent_ns;		/* CLOCK_MONOTONIC; set by the simulator */
	__u32 slid, dlid;
	__u32 src_qp, dest_qp;
	__u16 pkey, len;
	__u8 sl, has_grh;
	__u8 reserved[2];
	__u8 grh[40];
	__u8 mad[IBSIM_TAP_MAD_SIZE];
};

#endif

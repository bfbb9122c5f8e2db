/* SPDX-License-Identifier: GPL-2.0 */
/* Inside the subnet administrator. Record layouts are those of IBTA volume 1, 15.2.5. */
#ifndef IBSIM_SA_H
#define IBSIM_SA_H

#include <rdma/ib_sa.h>

#include "ibsim.h"

#define SA_REQ_INVALID		0x0200
#define SA_NO_RECORDS		0x0300
#define SA_NO_RESOURCES		0x0100
#define SA_TOO_FEW_COMPONENTS	0x0600

/* A value with the selector "exactly" in its top two bits. */
#define SA_EXACTLY(value)	(IB_SA_EQ << 6 | (value))
#define SA_RATE			IB_RATE_10_GBPS
#define SA_PACKET_LIFE		12

#define SA_MAX_TABLE		(2 * IB_MGMT_SA_DATA)

struct sa_answer {
	u8 data[SA_MAX_TABLE] __aligned(8);
	u32 record_size;
	u32 len;		/* of a table; a single record leaves it 0 */
};

struct sa_request {
	struct ibsim_port *from;
	u8 method;
	bool opa;
	ib_sa_comp_mask mask;
	u8 data[IB_MGMT_SA_DATA] __aligned(8);
};

/* Each runs under ibsim_lock, and returns the MAD status. */
u16 ibsim_sa_path(const struct sa_request *req, struct sa_answer *answer);
u16 ibsim_sa_mcast(const struct sa_request *req, struct sa_answer *answer);
u16 ibsim_sa_service(const struct sa_request *req, struct sa_answer *answer);

extern u8 ibsim_path_sl, ibsim_path_hop_limit;
extern const struct file_operations ibsim_members_fops;

#endif

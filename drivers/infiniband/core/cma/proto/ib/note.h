/* SPDX-License-Identifier: GPL-2.0-only */
/* The note in a DREQ's private data that says how we ended. Other stacks ignore it. */
#ifndef CMA_PROTO_IB_NOTE_H
#define CMA_PROTO_IB_NOTE_H

#include <linux/string.h>
#include <uapi/rdma/rdma_cm_netlink.h>

/* Opens all that only another rdma-cm-ng is meant to read. */
#define CMA_IB_MAGIC		"rdma-cm-ng"

struct cma_note {
	char magic[sizeof(CMA_IB_MAGIC)];
	u8 how;			/* enum rdma_cm_ending */
};

#define CMA_NOTE(ending)	((struct cma_note){ CMA_IB_MAGIC, (ending) })

/* The endings after ADDR_REMOVAL are our own conclusions, which a peer cannot claim. */
static inline enum rdma_cm_ending cma_note_read(const struct cma_note *note)
{
	if (memcmp(note->magic, CMA_IB_MAGIC, sizeof(note->magic)) ||
	    note->how > RDMA_CM_E_ADDR_REMOVAL)
		return RDMA_CM_E_CLOSE;
	return note->how;
}

#endif /* CMA_PROTO_IB_NOTE_H */

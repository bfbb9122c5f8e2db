/* SPDX-License-Identifier: GPL-2.0-only */
/* The IP addressing header that opens the private data of a REQ or a SIDR_REQ. */
#ifndef CMA_PROTO_IB_HEADER_H
#define CMA_PROTO_IB_HEADER_H

#include "base/sockaddr.h"

/* An IPv4 address is the last four bytes of its field, after zeroes. */
struct cma_header {
	u8 version;		/* 0 */
	u8 ip_version;		/* 4 or 6, in the high nibble */
	__be16 src_port;	/* the destination's is in the service ID */
	u8 src[16];
	u8 dst[16];
} __packed;

static_assert(sizeof(struct cma_header) == 36);

void cma_header_write(struct cma_header *header, const union cma_addr *src,
		      const union cma_addr *dst);
int cma_header_parse(const struct cma_header *header, __be64 sid, union cma_addr *src,
		     union cma_addr *dst);

#endif /* CMA_PROTO_IB_HEADER_H */

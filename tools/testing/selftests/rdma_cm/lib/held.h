/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTESTS_RDMA_CM_HELD_H
#define SELFTESTS_RDMA_CM_HELD_H

/* The requests in all overflow queues of this namespace, by netlink; or -errno. */
int held_requests(void);
/* Likewise its ids, with a device or without. */
int listed_ids(void);

#endif

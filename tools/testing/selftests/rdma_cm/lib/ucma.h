/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The commands of /dev/infiniband/rdma_cm, one function each, without
 * librdmacm. All return 0 or -errno unless noted. The kernel's header clashes
 * with <rdma/rdma_cma.h>, so a source file uses one or the other.
 */
#ifndef SELFTESTS_RDMA_CM_UCMA_H
#define SELFTESTS_RDMA_CM_UCMA_H

#include "addr.h"
#include "util.h"

#include <rdma/rdma_user_cm.h>
#include <stdint.h>

#define UCMA_PATH "/dev/infiniband/rdma_cm"

/* enum rdma_cm_event_type, which the kernel does not export. */
enum {
	EV_ADDR_RESOLVED,
	EV_ADDR_ERROR,
	EV_ROUTE_RESOLVED,
	EV_ROUTE_ERROR,
	EV_CONNECT_REQUEST,
	EV_CONNECT_RESPONSE,
	EV_CONNECT_ERROR,
	EV_UNREACHABLE,
	EV_REJECTED,
	EV_ESTABLISHED,
	EV_DISCONNECTED,
	EV_DEVICE_REMOVAL,
	EV_MULTICAST_JOIN,
	EV_MULTICAST_ERROR,
	EV_ADDR_CHANGE,
	EV_TIMEWAIT_EXIT,
};

/* IB CM reject reasons. */
#define REJ_TIMEOUT		4
#define REJ_INVALID_SERVICE_ID	8
#define REJ_CONSUMER		28
#define REJ_VENDOR_OPTION	35

/* The statuses of a SIDR reply. */
#define SIDR_UNSUPPORTED	1
#define SIDR_REJECT		2

/* The Q_Key of RDMA_PS_UDP, and the flags of a path that the CM reports or takes. */
#define DEFAULT_QKEY		0x01234567
#define PATH_FLAGS		(IB_PATH_GMP | IB_PATH_PRIMARY | IB_PATH_BIDIRECTIONAL)

/* An id: the file that it lives on, and its handle. */
struct cm_id {
	int fd;
	__u32 handle;
};

/* The uid that ucma_new() and ucma_accept() give. */
#define TEST_UID 0x1122334455667788ULL

/* A non-blocking file; exits if there is no device node. */
int ucma_open(void);
/* Writes a header and @in bytes of @payload. */
int ucma_cmd(int fd, __u32 cmd, const void *payload, __u16 in, __u16 out);

int ucma_create(int fd, __u64 uid, __u16 ps, __u8 qp_type, struct cm_id *id);
/* These two exit on failure. The second opens a file of its own for the id. */
struct cm_id ucma_new_on(int fd, __u16 ps);
struct cm_id ucma_new(__u16 ps);
/* These three return the number of events reported, or -errno. */
int ucma_destroy(struct cm_id id);
int ucma_migrate(struct cm_id *id, int new_fd);
int ucma_leave(int fd, __u32 membership);

int ucma_bind(struct cm_id id, union addr addr);
int ucma_bind_ip(struct cm_id id, union addr addr);
int ucma_resolve_addr(struct cm_id id, union addr src, union addr dst, __u32 timeout_ms);
int ucma_resolve_ip(struct cm_id id, union addr src, union addr dst, __u32 timeout_ms);
int ucma_resolve_route(struct cm_id id, __u32 timeout_ms);
int ucma_listen(struct cm_id id, __u32 backlog);

/* Valid parameters with depths of 1 and retry counts of 7. */
struct rdma_ucm_conn_param ucma_param(__u32 qp_num, const void *data, __u8 len);
int ucma_connect(struct cm_id id, struct rdma_ucm_conn_param param);
int ucma_accept(struct cm_id id, struct rdma_ucm_conn_param param);
/* ACCEPT without parameters, which answers a CONNECT_RESPONSE. */
int ucma_establish(struct cm_id id);
int ucma_reject(struct cm_id id, __u8 reason, const void *data, __u8 len);
int ucma_disconnect(struct cm_id id);
int ucma_notify(struct cm_id id, __u32 event);
int ucma_init_qp_attr(struct cm_id id, __u32 qp_state, struct ib_uverbs_qp_attr *attr);

/* These two return the membership's handle, or -errno. */
int ucma_join(struct cm_id id, union addr group, __u16 flags, __u64 uid);
int ucma_join_ip(struct cm_id id, union addr group, __u64 uid);

int ucma_set_option(struct cm_id id, __u32 level, __u32 name, const void *value, __u32 len);
int ucma_set_u8(struct cm_id id, __u32 level, __u32 name, __u8 value);
int ucma_set_u32(struct cm_id id, __u32 level, __u32 name, __u32 value);
/* RDMA_OPTION_EXT_DEVICE; @port 0 is any. */
int set_device(struct cm_id id, const char *name, __u32 port);

int ucma_query(struct cm_id id, __u32 option, void *resp, __u16 size);
int ucma_query_route(struct cm_id id, struct rdma_ucm_query_route_resp *resp);
/* From QUERY ADDR: the two ends (NO_ADDR on error), and the device (-ENODEV if none). */
union addr ucma_src(struct cm_id id);
union addr ucma_dst(struct cm_id id);
int ucma_device_index(struct cm_id id);

int ucma_get_event(int fd, struct rdma_ucm_event_resp *event);
/* The type of the next event on @fd, or -ETIME. @event may be NULL. */
int ucma_wait(int fd, struct rdma_ucm_event_resp *event, int timeout_ms);
/* Likewise, within DEADLINE_MS. */
int ucma_next(int fd, struct rdma_ucm_event_resp *event);
/* Whether an event is queued within @timeout_ms; it is left unfetched. */
bool ucma_pending(int fd, int timeout_ms);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * /dev/infiniband/rdma_cm: a file is a queue of events, and a context is one id with
 * its handle.
 *
 * A command holds its context's mutex and the id's handler lock. A file's spinlock comes
 * after all of the core's locks.
 *
 * No user memory is touched under a lock, so a stalled page fault cannot hold
 * up a lower layer or a device's removal.
 */
#ifndef UCMA_H
#define UCMA_H

#include <linux/file.h>
#include <linux/fs.h>
#include <linux/xarray.h>
#include <rdma/rdma_cm_ext.h>

#include "../cma/compat/kernel.h"
#include "../cma/compat/service.h"
#include "../cma/user.h"

/* The one kind of path record that queries give, and that the PATH option takes. */
#define UCMA_PATH_FLAGS	(IB_PATH_GMP | IB_PATH_PRIMARY | IB_PATH_BIDIRECTIONAL)

struct ucma_file {
	spinlock_t lock;		/* protects the lists, and what is marked F below */
	struct list_head events;
	struct list_head contexts;
	wait_queue_head_t wait;
	struct cma_account *account;
	bool refused;			/* the last write had the wrong credentials */
	struct rcu_head rcu;
};

/*
 * C: constant. M: @lock. F: the lock of @file. Migration changes @file under @lock
 * and the locks of both files.
 */
struct ucma_context {
	struct mutex lock;		/* serialises commands */
	struct rdma_cm_id *cm_id;	/* M; NULL once destroyed */
	struct ucma_file *file;
	u64 uid;			/* the id's handler lock; 0 drops events */
	refcount_t refs;
	u32 handle;			/* C */
	u32 reported;			/* F; events fetched, which the library will acknowledge */
	struct cma_user_counts counts;	/* F */
	bool visible;			/* the handle works; set under F */
	bool removed;			/* the device has gone */
	bool listening;			/* M */
	struct list_head file_node;	/* F */
	struct list_head events;	/* F */
	struct list_head groups;	/* M */
	union {
		struct work_struct close;
		struct rcu_head rcu;
	};
};

struct ucma_group {
	struct ucma_context *ctx;
	struct cma_group *member;
	struct list_head node;
	struct list_head events;	/* the file's lock */
	u64 uid;
	u32 handle;
	u32 reported;			/* the file's lock */
};

/* Linked to its file, context and group, so destroy, migrate and leave cost only their own. */
struct ucma_event {
	struct list_head file_node;
	struct list_head ctx_node;
	struct list_head group_node;
	struct ucma_context *ctx;
	struct ucma_context *child;	/* of a request; owned until the event is fetched */
	struct ucma_group *group;
	struct cma_account *charged;	/* if it counts against its user */
	struct rdma_ucm_event_resp resp;
};

union ucma_in {
	struct rdma_ucm_create_id create_id;
	struct rdma_ucm_destroy_id destroy_id;
	struct rdma_ucm_bind_ip bind_ip;
	struct rdma_ucm_bind bind;
	struct rdma_ucm_resolve_ip resolve_ip;
	struct rdma_ucm_resolve_addr resolve_addr;
	struct rdma_ucm_resolve_route resolve_route;
	struct rdma_ucm_query query_route;
	struct rdma_ucm_query query;
	struct rdma_ucm_connect connect;
	struct rdma_ucm_listen listen;
	struct rdma_ucm_accept accept;
	struct rdma_ucm_reject reject;
	struct rdma_ucm_disconnect disconnect;
	struct rdma_ucm_init_qp_attr init_qp_attr;
	struct rdma_ucm_get_event get_event;
	struct rdma_ucm_set_option set_option;
	struct rdma_ucm_notify notify;
	struct rdma_ucm_join_ip_mcast join_ip_mcast;
	struct rdma_ucm_join_mcast join_mcast;
	struct rdma_ucm_destroy_id leave_mcast;
	struct rdma_ucm_migrate_id migrate_id;
	struct rdma_ucm_resolve_ib_service resolve_ib_service;
	struct rdma_ucm_write_cm_event write_cm_event;
};

/* One command, on the stack. */
struct ucma_call {
	struct file *filp;
	struct ucma_file *file;
	struct ucma_context *ctx;	/* locked, if the command names one */
	struct rdma_cm_id *cm_id;
	u16 in_len;
	u16 out_len;
	union ucma_in in;
	void *buffer;			/* an option's value or a long reply; freed afterwards */

	/* Copied out once the locks are dropped. */
	u64 reply_to;
	void *reply;
	size_t reply_len;
	union {
		struct rdma_ucm_query_addr_resp addr;
		struct rdma_ucm_query_route_resp route;
		struct ib_uverbs_qp_attr qp_attr;
	} out;
};

/* The first @size bytes of call->out, zeroed; as many are sent as the caller has room for. */
static inline void *ucma_reply(struct ucma_call *call, u64 to, size_t size)
{
	call->reply_to = to;
	call->reply_len = min_t(size_t, size, call->out_len);
	call->reply = memset(&call->out, 0, size);
	return call->reply;
}

/* Replies that are one handle or one count. Not all of their commands check for room. */
static inline int ucma_reply_number(u64 to, u32 number)
{
	return copy_to_user(u64_to_user_ptr(to), &number, sizeof(number)) ? -EFAULT : 0;
}

/* A size of 0 would match an unknown family. */
static inline bool ucma_size_fits(struct __kernel_sockaddr_storage *addr, u16 size)
{
	return size && size == rdma_addr_size_kss(addr);
}

/*
 * For the handler, whose thread may serve other users too, and so must not reclaim from this
 * one's cgroup. If that is full the memory goes uncharged; the user's caps still bound it.
 */
static inline void *ucma_alloc_in_handler(struct kmem_cache *cache, gfp_t otherwise)
{
	void *memory = kmem_cache_zalloc(cache, CMA_GFP_SHARED);

	return memory ? memory : kmem_cache_zalloc(cache, otherwise);
}

/* main.c */
extern const struct file_operations ucma_fops;
extern struct workqueue_struct *ucma_wq;

/* dispatch.c */
ssize_t ucma_write(struct file *filp, const char __user *buf, size_t len, loff_t *pos);

/* limits.c */
extern unsigned int ucma_max_backlog;
bool ucma_is_flooded(const struct ucma_context *ctx);
int ucma_check_flood(struct ucma_context *ctx);
struct cma_account *ucma_charge_event(struct ucma_context *ctx);
int ucma_limits_init(void);
void ucma_limits_exit(void);

/* context.c */
struct ucma_context *ucma_context_alloc(bool for_request);
int ucma_context_enter(struct ucma_context *ctx, struct ucma_file *file);
struct ucma_context *ucma_context_lock(struct ucma_file *file, u32 handle);
void ucma_context_unlock(struct ucma_context *ctx);
void ucma_context_made_room(struct ucma_context *ctx);
void ucma_context_publish(struct ucma_context *ctx);
void ucma_context_close_later(struct ucma_context *ctx);
void ucma_context_free(struct ucma_context *ctx);
u32 ucma_context_destroy(struct ucma_context *ctx);
int ucma_create_id(struct ucma_call *call);
int ucma_destroy_id(struct ucma_call *call);
int ucma_migrate_id(struct ucma_call *call);
int ucma_context_init(void);
void ucma_context_exit(void);

/* event.c */
int ucma_event_handler(struct rdma_cm_id *cm_id, struct rdma_cm_event *from);
struct ucma_event *ucma_event_alloc(enum rdma_cm_event_type type, int status);
void ucma_event_post(struct ucma_context *ctx, struct ucma_event *event);
void ucma_events_discard(struct ucma_context *ctx, struct ucma_group *group);
void ucma_events_move(struct ucma_context *ctx, struct ucma_file *to);
int ucma_get_event(struct ucma_call *call);
int ucma_event_init(void);
void ucma_event_exit(void);

/* address.c */
int ucma_prepare_bind_ip(struct ucma_call *call);
int ucma_bind_ip(struct ucma_call *call);
int ucma_prepare_bind(struct ucma_call *call);
int ucma_bind(struct ucma_call *call);
int ucma_prepare_resolve_ip(struct ucma_call *call);
int ucma_resolve_ip(struct ucma_call *call);
int ucma_prepare_resolve_addr(struct ucma_call *call);
int ucma_resolve_addr(struct ucma_call *call);
int ucma_resolve_route(struct ucma_call *call);

/* connect.c */
int ucma_listen(struct ucma_call *call);
int ucma_prepare_connect(struct ucma_call *call);
int ucma_connect(struct ucma_call *call);
int ucma_prepare_accept(struct ucma_call *call);
int ucma_accept(struct ucma_call *call);
int ucma_prepare_reject(struct ucma_call *call);
int ucma_reject(struct ucma_call *call);
int ucma_disconnect(struct ucma_call *call);
int ucma_notify(struct ucma_call *call);
int ucma_prepare_init_qp_attr(struct ucma_call *call);
int ucma_init_qp_attr(struct ucma_call *call);

/* query.c */
int ucma_query_route(struct ucma_call *call);
int ucma_query(struct ucma_call *call);

/* option.c */
int ucma_prepare_set_option(struct ucma_call *call);
int ucma_set_option(struct ucma_call *call);

/* multicast.c */
int ucma_join_ip_mcast(struct ucma_call *call);
int ucma_join_mcast(struct ucma_call *call);
int ucma_leave_mcast(struct ucma_call *call);
void ucma_groups_free(struct ucma_context *ctx);

#endif /* UCMA_H */

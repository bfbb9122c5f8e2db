/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A kernel client of the RDMA CM that runs test cases on request.
 *
 * Distribution kernels have no KUnit, so this is a small runner of its own.
 * Each case runs in a fresh thread; a failed ASSERT ends that thread, and
 * every id that the case made is then destroyed.
 */
#ifndef KAPI_H
#define KAPI_H

#include <linux/delay.h>
#include <linux/module.h>
#include <rdma/ib_cm.h>
#include <rdma/rdma_cm.h>

/* How long to wait for what must happen, and for what must not. */
#define KT_DEADLINE_MS	30000
#define KT_QUIET_MS	100

/* The links that a case applies to. */
#define KT_ROCE		BIT(0)
#define KT_IB		BIT(1)
#define KT_IW		BIT(2)
#define KT_IB_CM	(KT_ROCE | KT_IB)
#define KT_ALL		(KT_IB_CM | KT_IW)

struct kt_case {
	const char *name;
	void (*run)(void);
	unsigned int links;
};

#define KT_CASE(fn, on) { __stringify(fn), &(fn), on }

struct kt_suite {
	const char *name;
	const struct kt_case *cases;	/* ends with an empty entry */
	struct module *owner;
	struct list_head node;
};

#define KT_SUITE(suite, table) \
	struct kt_suite kt_##suite##_suite = { #suite, table, THIS_MODULE }

extern struct kt_suite kt_bind_suite, kt_resolve_suite, kt_connect_suite, kt_refuse_suite,
	kt_qp_suite, kt_datagram_suite, kt_handler_suite, kt_verdict_suite, kt_hotplug_suite,
	kt_listing_suite, kt_workers_suite, kt_ext_suite, kt_waits_suite, kt_persist_suite;

void kt_register(struct kt_suite *suite);
void kt_unregister(struct kt_suite *suite);

union kt_addr {
	struct sockaddr sa;
	struct sockaddr_in in;
	struct sockaddr_in6 in6;
	struct sockaddr_storage storage;
};

/* The module's parameters; env.c describes them. */
struct kt_env {
	union kt_addr server, server6, second, plain, silent, mute, group;
	unsigned int link;
	int netns_pid;
	bool ours;
};

extern struct kt_env kt_env;

union kt_addr *kt_need(union kt_addr *addr);
union kt_addr kt_parse(const char *text, u16 port);
union kt_addr kt_at(const union kt_addr *addr, u16 port);
u16 kt_port(const void *addr);
bool kt_same_host(const void *a, const void *b);

static inline bool kt_on(unsigned int links)
{
	return kt_env.link & links;
}

/* From binding the address of a removed device: an IPoIB netdev goes with it. */
static inline int kt_unplugged_errno(void)
{
	return kt_on(KT_IB) ? -EADDRNOTAVAIL : -ENODEV;
}

/* Verdicts. EXPECT also works in a handler; ASSERT and kt_skip() do not. */
__printf(1, 2) void kt_fail(const char *fmt, ...);
void kt_abort(void);
void kt_skip(const char *why);
long kt_differs(long ours, long stock);
void kt_check(s64 got, s64 want, bool fatal, const char *what, const char *func, int line);

static inline void kt_not_on_stock(const char *why)
{
	if (!kt_env.ours)
		kt_skip(why);
}

#define EXPECT_EQ(got, want)	kt_check(got, want, false, #got, __func__, __LINE__)
#define ASSERT_EQ(got, want)	kt_check(got, want, true, #got, __func__, __LINE__)
#define EXPECT(cond)		kt_check(!!(cond), 1, false, #cond, __func__, __LINE__)
#define ASSERT(cond)		kt_check(!!(cond), 1, true, #cond, __func__, __LINE__)

/* Have the driving script run its function hook_<action>. */
void kt_hook_start(const char *action);
bool kt_hook_running(void);
void kt_hook_wait(void);
void kt_hook(const char *action);
bool kt_in_case_thread(void);

struct kt_id;

struct kt_event {
	struct list_head node;
	struct rdma_cm_event cm;
	struct kt_id *child;		/* of a CONNECT_REQUEST */
	u8 data[U8_MAX];		/* the private data */
	u8 len;
	int reject_len;			/* rdma_consumer_reject_data(); -1 for NULL */
};

#define EV(name)	RDMA_CM_EVENT_##name
#define ON(name)	BIT(RDMA_CM_EVENT_##name)

/* What the handler does besides logging. A child starts with its listener's. */
struct kt_rules {
	void (*call)(struct kt_id *k, struct rdma_cm_event *event);
	u32 hold_on;			/* events that sleep until kt_release() */
	u32 fail_on;			/* events that return @verdict */
	int verdict;
};

#define KT_BUF_SIZE	256

struct kt_id {
	struct list_head node;
	struct rdma_cm_id *id;
	struct kt_rules rules;
	struct list_head unread, read;
	struct completion release;
	atomic_t in_handler;
	atomic_t claimed;		/* somebody has undertaken to destroy @id */
	bool gone;			/* no event may come any more */
	bool user;

	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp;
	u8 *buf;
	u64 dma;
};

/* ids.c */
int kt_handler(struct rdma_cm_id *id, struct rdma_cm_event *event);
struct kt_id *kt_alloc(void);
struct kt_id *kt_create_in(struct net *net, enum rdma_ucm_port_space ps, enum ib_qp_type type);
struct kt_id *kt_create(enum ib_qp_type type);
void kt_destroy_id(struct kt_id *k);
void kt_destroy(struct kt_id *k);
void kt_destroy_all(void);
void kt_release(struct kt_id *k);
struct kt_event *kt_next(struct kt_id *k, unsigned int timeout_ms);
struct kt_event *__kt_wait(struct kt_id *k, enum rdma_cm_event_type type, int status,
			   const char *func, int line);
void __kt_quiet(struct kt_id *k, const char *func, int line);

/* Assert what the id's next event is, or that there is none. */
#define kt_wait(k, name, status) __kt_wait(k, RDMA_CM_EVENT_##name, status, __func__, __LINE__)
#define kt_quiet(k) __kt_quiet(k, __func__, __LINE__)

/* verbs.c */
int kt_prepare_qp(struct kt_id *k, struct ib_qp_init_attr *init);
int kt_create_qp(struct kt_id *k);
void kt_free_verbs(struct kt_id *k);
struct ib_qp_attr *kt_query_qp(struct kt_id *k);
bool kt_qp_may_be(struct kt_id *k, enum ib_qp_state state);
int kt_move_qp(struct kt_id *k, enum ib_qp_state state);
void kt_send(struct kt_id *from, struct kt_id *to);
void kt_send_ud(struct kt_id *from, struct kt_id *to, struct rdma_ud_param *dest);

/* steps.c: each asserts its own success. */
struct kt_conn {
	struct kt_id *listener, *active, *passive;
};

extern const u8 *kt_pattern;

struct rdma_conn_param *kt_param(struct rdma_conn_param *param, u8 data_len);
struct sockaddr *kt_src(struct kt_id *k);
int kt_bind(struct kt_id *k, union kt_addr addr);
struct kt_id *kt_bound(enum ib_qp_type type, union kt_addr addr);
struct kt_id *kt_listener(enum ib_qp_type type, union kt_addr addr);
int kt_resolve(struct kt_id *k, union kt_addr dst);
void kt_route(struct kt_id *k, union kt_addr dst);
struct kt_id *kt_routed(enum ib_qp_type type, union kt_addr dst);
union kt_addr kt_addr_of(struct kt_id *listener);
void kt_dial(struct kt_id *k);
int kt_accept(struct kt_id *k, struct rdma_conn_param *param);
void kt_prepare(struct kt_conn *c, enum ib_qp_type type);
void kt_request(struct kt_conn *c);
void kt_answer(struct kt_conn *c);
void kt_establish(struct kt_conn *c);
struct kt_event *kt_wait_refused(struct kt_id *k);
void kt_expect_no_listener(union kt_addr addr);
void kt_wait_port_free(enum ib_qp_type type, union kt_addr addr);

#endif /* KAPI_H */

// SPDX-License-Identifier: GPL-2.0
/* The steps of making a connection, for cases that are about something else. */
#include "kapi.h"

#define SIXTEEN(c) c "123456789abcdef"

/* 256 bytes, none zero, for private data. */
const u8 *kt_pattern = SIXTEEN("A") SIXTEEN("B") SIXTEEN("C") SIXTEEN("D") SIXTEEN("E")
	SIXTEEN("F") SIXTEEN("G") SIXTEEN("H") SIXTEEN("I") SIXTEEN("J") SIXTEEN("K")
	SIXTEEN("L") SIXTEEN("M") SIXTEEN("N") SIXTEEN("O") SIXTEEN("P");

struct rdma_conn_param *kt_param(struct rdma_conn_param *param, u8 data_len)
{
	*param = (struct rdma_conn_param) {
		.private_data = data_len ? kt_pattern : NULL,
		.private_data_len = data_len,
		.responder_resources = 1,
		.initiator_depth = 1,
		.retry_count = 7,
		.rnr_retry_count = 7,
	};
	return param;
}
EXPORT_SYMBOL_GPL(kt_param);

struct sockaddr *kt_src(struct kt_id *k)
{
	return (struct sockaddr *)&k->id->route.addr.src_addr;
}
EXPORT_SYMBOL_GPL(kt_src);

int kt_bind(struct kt_id *k, union kt_addr addr)
{
	return rdma_bind_addr(k->id, &addr.sa);
}
EXPORT_SYMBOL_GPL(kt_bind);

struct kt_id *kt_bound(enum ib_qp_type type, union kt_addr addr)
{
	struct kt_id *k = kt_create(type);

	ASSERT_EQ(kt_bind(k, addr), 0);
	return k;
}
EXPORT_SYMBOL_GPL(kt_bound);

struct kt_id *kt_listener(enum ib_qp_type type, union kt_addr addr)
{
	struct kt_id *k = kt_bound(type, addr);

	ASSERT_EQ(rdma_listen(k->id, 0), 0);
	return k;
}
EXPORT_SYMBOL_GPL(kt_listener);

/* Where to reach @listener, which may be a wildcard, on the device under test. */
union kt_addr kt_addr_of(struct kt_id *listener)
{
	struct sockaddr *src = kt_src(listener);

	if (listener->id->device)
		return *(union kt_addr *)src;
	return kt_at(src->sa_family == AF_INET ? &kt_env.server : &kt_env.server6, kt_port(src));
}
EXPORT_SYMBOL_GPL(kt_addr_of);

int kt_resolve(struct kt_id *k, union kt_addr dst)
{
	return rdma_resolve_addr(k->id, NULL, &dst.sa, KT_DEADLINE_MS);
}
EXPORT_SYMBOL_GPL(kt_resolve);

void kt_route(struct kt_id *k, union kt_addr dst)
{
	ASSERT_EQ(kt_resolve(k, dst), 0);
	kt_wait(k, ADDR_RESOLVED, 0);
	ASSERT_EQ(rdma_resolve_route(k->id, KT_DEADLINE_MS), 0);
	kt_wait(k, ROUTE_RESOLVED, 0);
}
EXPORT_SYMBOL_GPL(kt_route);

struct kt_id *kt_routed(enum ib_qp_type type, union kt_addr dst)
{
	struct kt_id *k = kt_create(type);

	kt_route(k, dst);
	return k;
}
EXPORT_SYMBOL_GPL(kt_routed);

void kt_dial(struct kt_id *k)
{
	struct rdma_conn_param param;

	if (!k->qp)
		ASSERT_EQ(kt_create_qp(k), 0);
	ASSERT_EQ(rdma_connect(k->id, kt_param(&param, 0)), 0);
}
EXPORT_SYMBOL_GPL(kt_dial);

/* From outside the handler. */
int kt_accept(struct kt_id *k, struct rdma_conn_param *param)
{
	int ret;

	rdma_lock_handler(k->id);
	ret = rdma_accept(k->id, param);
	rdma_unlock_handler(k->id);
	return ret;
}
EXPORT_SYMBOL_GPL(kt_accept);

/* A listener, and an id with a QP that is ready to connect to it. */
void kt_prepare(struct kt_conn *c, enum ib_qp_type type)
{
	c->listener = kt_listener(type, kt_env.server);
	c->active = kt_routed(type, kt_addr_of(c->listener));
	ASSERT_EQ(kt_create_qp(c->active), 0);
}
EXPORT_SYMBOL_GPL(kt_prepare);

void kt_request(struct kt_conn *c)
{
	kt_dial(c->active);
	c->passive = kt_wait(c->listener, CONNECT_REQUEST, 0)->child;
}
EXPORT_SYMBOL_GPL(kt_request);

void kt_answer(struct kt_conn *c)
{
	struct rdma_conn_param param;

	ASSERT_EQ(kt_create_qp(c->passive), 0);
	ASSERT_EQ(kt_accept(c->passive, kt_param(&param, 0)), 0);
	kt_wait(c->active, ESTABLISHED, 0);
	kt_wait(c->passive, ESTABLISHED, 0);
}
EXPORT_SYMBOL_GPL(kt_answer);

void kt_establish(struct kt_conn *c)
{
	kt_prepare(c, IB_QPT_RC);
	kt_request(c);
	kt_answer(c);
}
EXPORT_SYMBOL_GPL(kt_establish);

/* The event that tells @k that its peer's owner said no; siw calls that a reset. */
struct kt_event *kt_wait_refused(struct kt_id *k)
{
	return kt_wait(k, REJECTED, kt_on(KT_IW) ? -ECONNRESET : IB_CM_REJ_CONSUMER_DEFINED);
}

/* Shows that nothing listens at @addr. siw finds that out within the call. */
void kt_expect_no_listener(union kt_addr addr)
{
	struct kt_id *k = kt_routed(IB_QPT_RC, addr);
	struct rdma_conn_param param;

	ASSERT_EQ(kt_create_qp(k), 0);
	ASSERT_EQ(rdma_connect(k->id, kt_param(&param, 0)), kt_on(KT_IW) ? -ECONNREFUSED : 0);
	if (kt_on(KT_IB_CM))
		kt_wait(k, REJECTED, IB_CM_REJ_INVALID_SERVICE_ID);
	kt_destroy(k);
}
EXPORT_SYMBOL_GPL(kt_expect_no_listener);

/* Shows that the id which held @addr has been destroyed. */
void kt_wait_port_free(enum ib_qp_type type, union kt_addr addr)
{
	unsigned long end = jiffies + msecs_to_jiffies(KT_DEADLINE_MS);
	struct kt_id *k = kt_create(type);

	while (kt_bind(k, addr)) {
		ASSERT(time_before(jiffies, end));
		msleep(20);
	}
	kt_destroy(k);
}

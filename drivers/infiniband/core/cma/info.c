// SPDX-License-Identifier: GPL-2.0-only
/* What a client can ask about an id and its events. */
#include "base/id.h"
#include "base/link.h"
#include "base/proto.h"
#include "base/sockaddr.h"
#include "conn/conn.h"
#include "info.h"
#include "listen/endpoint.h"
#include "listen/listener.h"
#include "proto/iw/proto.h"

/* The lower id of the id's connection, or of its listen on its one device; under RCU. */
void *cma_id_lower(struct cma_id *id)
{
	struct cma_listener *listener = rcu_dereference(id->listener);

	if (listener)
		return READ_ONCE(listener->bound_lower);
	/* Pairs with whoever sets id->conn: a connect, a redial, or the setup of a child. */
	return cma_conn_lower(smp_load_acquire(&id->conn), id);
}

/**
 * rdma_iw_cm_id() - the IW CM id beneath an id
 * @cm_id: the id
 *
 * Return: that id, or NULL if there is none.
 */
struct iw_cm_id *rdma_iw_cm_id(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = to_cma_id(cm_id);
	void *lower;

	if (!cm_id->event_handler)
		return cma_endpoint_lower(cm_id, &cma_iw_proto);
	rcu_read_lock();
	lower = id->proto == &cma_iw_proto ? cma_id_lower(id) : NULL;
	rcu_read_unlock();
	return lower;
}
EXPORT_SYMBOL(rdma_iw_cm_id);

/**
 * rdma_get_service_id() - the InfiniBand service ID of an address
 * @cm_id: gives the port space
 * @addr: gives the port; AF_IB has a service ID of its own
 *
 * Return: the service ID.
 */
__be64 rdma_get_service_id(struct rdma_cm_id *cm_id, struct sockaddr *addr)
{
	return cma_addr_sid((const union cma_addr *)addr, cm_id->ps);
}
EXPORT_SYMBOL(rdma_get_service_id);

/**
 * rdma_read_gids() - the GIDs of both ends
 * @cm_id: the id; without a device both are zero
 * @sgid: for ours, or NULL
 * @dgid: for the peer's, or NULL
 */
void rdma_read_gids(struct rdma_cm_id *cm_id, union ib_gid *sgid, union ib_gid *dgid)
{
	struct cma_id *id = to_cma_id(cm_id);
	union ib_gid ours = {}, theirs = {};

	/* Pairs with cma_attach(). */
	if (smp_load_acquire(&id->port))
		id->port->link->read_gids(id, &ours, &theirs);
	if (sgid)
		*sgid = ours;
	if (dgid)
		*dgid = theirs;
}
EXPORT_SYMBOL(rdma_read_gids);

/**
 * rdma_reject_msg() - a reject status in words
 * @cm_id: the id that was rejected
 * @reason: the event's status
 *
 * Return: a constant string.
 */
const char *__attribute_const__ rdma_reject_msg(struct rdma_cm_id *cm_id, int reason)
{
	const struct cma_proto_ops *proto = to_cma_id(cm_id)->proto;

	return proto ? proto->reject_msg(reason) : "unrecognized transport";
}
EXPORT_SYMBOL(rdma_reject_msg);

/**
 * rdma_consumer_reject_data() - what the peer's client sent with its reject
 * @cm_id: the id that was rejected
 * @ev: the REJECTED event
 * @data_len: set to the data's length
 *
 * Return: the data, or NULL if it was not the client that rejected.
 */
const void *rdma_consumer_reject_data(struct rdma_cm_id *cm_id, struct rdma_cm_event *ev,
				      u8 *data_len)
{
	const struct cma_proto_ops *proto = to_cma_id(cm_id)->proto;
	bool has_data = proto && ev->status == proto->consumer_reject;

	*data_len = has_data ? ev->param.conn.private_data_len : 0;
	return has_data ? ev->param.conn.private_data : NULL;
}
EXPORT_SYMBOL(rdma_consumer_reject_data);

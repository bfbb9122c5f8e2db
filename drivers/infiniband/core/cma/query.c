// SPDX-License-Identifier: GPL-2.0-only
/* What a client can ask about an id and its events. */
#include "core.h"

/**
 * rdma_get_service_id() - the InfiniBand service ID of an address
 * @cm_id: gives the port space
 * @addr: gives the port; AF_IB has a service ID of its own
 *
 * Return: the service ID.
 */
__be64 rdma_get_service_id(struct rdma_cm_id *cm_id, struct sockaddr *addr)
{
	const union cma_addr *any = (const union cma_addr *)addr;

	if (cma_addr_is_ib(any))
		return any->ib.sib_sid;
	return cpu_to_be64(((u64)cm_id->ps << CMA_SID_PORT_BITS) + cma_addr_port(any));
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
	const struct cma_conn_ops *conn = to_cma_id(cm_id)->conn;

	return conn ? conn->reject_msg(reason) : "unrecognized transport";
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
	const struct cma_conn_ops *conn = to_cma_id(cm_id)->conn;
	bool has_data = conn && ev->status == conn->consumer_reject;

	*data_len = has_data ? ev->param.conn.private_data_len : 0;
	return has_data ? ev->param.conn.private_data : NULL;
}
EXPORT_SYMBOL(rdma_consumer_reject_data);

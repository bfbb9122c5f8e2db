// SPDX-License-Identifier: GPL-2.0-only
/* Setting an id's options. */
#include "base/id.h"
#include "base/netns.h"
#include "base/port.h"
#include "conn/conn.h"
#include "conn/keepalive.h"
#include "conn/state.h"
#include "select.h"
#include "state.h"

#define CMA_RNR_TIMER_MAX	31

static void cma_set_byte(struct cma_id *id, u8 *field, u8 value, enum cma_flag is_set,
			 enum cma_setting setting)
{
	mutex_lock(&id->lock);
	WRITE_ONCE(*field, value);
	set_bit(is_set, &id->flags);
	cma_rule_overridden(id, setting);
	mutex_unlock(&id->lock);
}

/**
 * rdma_set_service_type() - set the type of service
 * @cm_id: an id that has yet to resolve its route, or to listen
 * @tos: the IP TOS byte, or InfiniBand's QoS class; it beats the port's default
 */
void rdma_set_service_type(struct rdma_cm_id *cm_id, int tos)
{
	struct cma_id *id = to_cma_id(cm_id);

	cma_set_byte(id, &id->tos, tos, CMA_F_TOS_SET, CMA_SET_TOS);
}
EXPORT_SYMBOL(rdma_set_service_type);

/**
 * rdma_set_ack_timeout() - set the QP's ACK timeout
 * @cm_id: an RC or XRC initiator id, before it connects or accepts
 * @timeout: 4.096 us times 2 to this power
 *
 * Return: 0, or -EINVAL for another QP type.
 */
int rdma_set_ack_timeout(struct rdma_cm_id *cm_id, u8 timeout)
{
	struct cma_id *id = to_cma_id(cm_id);

	if (cm_id->qp_type != IB_QPT_RC && cm_id->qp_type != IB_QPT_XRC_INI)
		return -EINVAL;
	cma_set_byte(id, &id->ack_timeout, timeout, CMA_F_ACK_TIMEOUT_SET, CMA_SET_ACK_TIMEOUT);
	return 0;
}
EXPORT_SYMBOL(rdma_set_ack_timeout);

/**
 * rdma_set_min_rnr_timer() - set how long a sender waits when we have no receive posted
 * @cm_id: an RC or XRC target id, before it connects or accepts
 * @min_rnr_timer: 0 to 31, in InfiniBand's coding; 0, the default, is 655 ms
 *
 * Return: 0 or -EINVAL.
 */
int rdma_set_min_rnr_timer(struct rdma_cm_id *cm_id, u8 min_rnr_timer)
{
	struct cma_id *id = to_cma_id(cm_id);

	if (min_rnr_timer > CMA_RNR_TIMER_MAX ||
	    (cm_id->qp_type != IB_QPT_RC && cm_id->qp_type != IB_QPT_XRC_TGT))
		return -EINVAL;
	cma_set_byte(id, &id->rnr_timer, min_rnr_timer, CMA_F_RNR_TIMER_SET, CMA_SET_MIN_RNR);
	return 0;
}
EXPORT_SYMBOL(rdma_set_min_rnr_timer);

/**
 * rdma_set_reuseaddr() - let ids that all set this share an address and port
 * @cm_id: an id that is not listening; to turn it off, one that is not bound
 * @reuse: on or off
 *
 * Does not sleep.
 *
 * Return: 0 or -EINVAL.
 */
int rdma_set_reuseaddr(struct rdma_cm_id *cm_id, int reuse)
{
	struct cma_id *id = to_cma_id(cm_id);
	enum cma_id_state state = cma_state(id);

	if (reuse ? state == CMA_ID_LISTEN : state != CMA_ID_IDLE)
		return -EINVAL;
	assign_bit(CMA_F_REUSEADDR, &id->flags, reuse);
	return 0;
}
EXPORT_SYMBOL(rdma_set_reuseaddr);

/**
 * rdma_set_afonly() - keep a wildcard listener to its own address family
 * @cm_id: an id that is at most bound
 * @afonly: on or off; the default is on for IPv4, and net.ipv6.bindv6only for IPv6
 *
 * Does not sleep.
 *
 * Return: 0 or -EINVAL.
 */
int rdma_set_afonly(struct rdma_cm_id *cm_id, int afonly)
{
	struct cma_id *id = to_cma_id(cm_id);
	enum cma_id_state state = cma_state(id);

	if (state != CMA_ID_IDLE && state != CMA_ID_BOUND)
		return -EINVAL;
	set_bit(CMA_F_AFONLY_SET, &id->flags);
	assign_bit(CMA_F_AFONLY, &id->flags, afonly);
	return 0;
}
EXPORT_SYMBOL(rdma_set_afonly);

/**
 * rdma_set_qp_type() - choose between RC and UC after the id was made
 * @cm_id: an id of the TCP port space that is not bound yet
 * @qp_type: IB_QPT_RC or IB_QPT_UC
 *
 * Return: 0 or -EINVAL.
 */
int rdma_set_qp_type(struct rdma_cm_id *cm_id, enum ib_qp_type qp_type)
{
	struct cma_id *id = to_cma_id(cm_id);
	int err;

	if (cm_id->ps != RDMA_PS_TCP || (qp_type != IB_QPT_RC && qp_type != IB_QPT_UC))
		return -EINVAL;

	mutex_lock(&id->lock);
	err = cma_check(id, CMA_IN_BIND);
	if (!err)
		cm_id->qp_type = qp_type;
	mutex_unlock(&id->lock);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_set_qp_type);

/**
 * rdma_restrict_device() - keep an id to one device
 * @cm_id: an id that is not bound yet
 * @device: the device, which the id does not hold until it uses it
 * @port_num: one of its ports, or 0 for any
 *
 * Like SO_BINDTODEVICE, this steers the route lookup. It also limits a wildcard
 * listener. An id that cannot use the device fails with -ENODEV; none moves.
 *
 * Return: 0; -EINVAL for a bound id or a port that the device lacks; -ENODEV for a
 * device that has no connection manager.
 */
int rdma_restrict_device(struct rdma_cm_id *cm_id, struct ib_device *device, u32 port_num)
{
	struct cma_id *id = to_cma_id(cm_id);
	struct cma_port *port;
	int err;

	if (device && port_num && !rdma_is_port_valid(device, port_num))
		return -EINVAL;
	if (!device || !rdma_dev_access_netns(device, cma_id_net(id)))
		return -ENODEV;
	port = cma_port_get(device, port_num);
	if (!port)
		return -ENODEV;
	cma_device_put(port->owner);

	mutex_lock(&id->lock);
	err = cma_check(id, CMA_IN_BIND);
	if (!err) {
		id->only_device = device->index;
		id->only_port = port_num;
		set_bit(CMA_F_ONE_DEVICE, &id->flags);
	}
	mutex_unlock(&id->lock);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_restrict_device);

/**
 * rdma_restrict_node_type() - keep an id to one kind of device
 * @cm_id: an id that is not bound yet
 * @node_type: RDMA_NODE_IB_CA, RDMA_NODE_RNIC, or RDMA_NODE_UNSPECIFIED for any
 *
 * Return: 0; -EINVAL for another type; -EALREADY for a bound id.
 */
int rdma_restrict_node_type(struct rdma_cm_id *cm_id, u8 node_type)
{
	struct cma_id *id = to_cma_id(cm_id);
	int err = 0, kind = cma_kind_of_node(node_type);

	if (kind < 0)
		return kind;

	mutex_lock(&id->lock);
	if (cma_check(id, CMA_IN_BIND))
		err = -EALREADY;
	else
		id->only_kind = kind;
	mutex_unlock(&id->lock);
	return err;
}
EXPORT_SYMBOL(rdma_restrict_node_type);

/**
 * rdma_set_connect_timeout() - bound the waits for a peer's answer
 * @cm_id: the id; a listener passes the value on to its children
 * @timeout_ms: up to RDMA_EXT_WAIT_MAX_MS; 0 keeps the transport's own timers
 *
 * A later connect, or accept on the IB CM, that is unanswered for this long ends in one
 * UNREACHABLE, and a disconnect in DISCONNECTED, both with -ETIMEDOUT.
 *
 * Return: 0 or -EINVAL.
 */
int rdma_set_connect_timeout(struct rdma_cm_id *cm_id, u32 timeout_ms)
{
	struct cma_id *id = to_cma_id(cm_id);

	if (timeout_ms > RDMA_EXT_WAIT_MAX_MS)
		return -EINVAL;
	mutex_lock(&id->lock);
	WRITE_ONCE(id->connect_timeout, timeout_ms);
	set_bit(CMA_F_TIMEOUT_SET, &id->flags);
	cma_rule_overridden(id, CMA_SET_CONNECT_TIMEOUT);
	mutex_unlock(&id->lock);
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_set_connect_timeout);

/* A connection that has spoken already takes the new time at once; any other when it speaks. */
static int cma_retime_keepalive(struct cma_id *id, u32 time_ms)
{
	struct cma_conn *conn = id->conn;
	int err;

	if (id->state != CMA_ID_CONNECTION || cma_conn_state_is_over(conn->state))
		return 0;
	if (!time_ms)
		cma_watch_stop(&conn->watch);
	err = cma_watch_prepare(&conn->watch, id, time_ms);
	if (!err && cma_conn_state_is_up(conn->state))
		cma_conn_keep_alive(id, false);
	return err;
}

/**
 * rdma_set_keepalive() - have a dead link or peer reported
 * @cm_id: the id, connected or not; a listener passes the value on to its children
 * @time_ms: RDMA_EXT_KEEPALIVE_MIN_MS to RDMA_EXT_WAIT_MAX_MS; 0 is off
 *
 * An established connection whose link has been down, or whose peer's host has been
 * silent, for this long gets DISCONNECTED with -ETIMEDOUT. The peer needs no support
 * for it. UD ids have no connection to lose.
 *
 * Return: 0, -EINVAL or -ENOMEM.
 */
int rdma_set_keepalive(struct rdma_cm_id *cm_id, u32 time_ms)
{
	struct cma_id *id = to_cma_id(cm_id);
	int err;

	if (!cma_keepalive_is_valid(time_ms))
		return -EINVAL;

	cma_id_get(id);
	mutex_lock(&id->lock);
	err = cma_retime_keepalive(id, time_ms);
	if (!err) {
		WRITE_ONCE(id->keepalive, time_ms);
		set_bit(CMA_F_KEEPALIVE_SET, &id->flags);
		cma_rule_overridden(id, CMA_SET_KEEPALIVE);
	}
	mutex_unlock(&id->lock);
	cma_id_put(id);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_set_keepalive);

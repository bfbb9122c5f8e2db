// SPDX-License-Identifier: GPL-2.0-only
/* The names of events, states and reasons. */

#include "diag/names.h"

/**
 * rdma_event_msg() - an event's name
 * @event: the event's type
 *
 * Return: a constant string, for unknown events too.
 */
const char *__attribute_const__ rdma_event_msg(enum rdma_cm_event_type event)
{
	switch (event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:	return "address resolved";
	case RDMA_CM_EVENT_ADDR_ERROR:		return "address error";
	/* The space is in logs that people match against. */
	case RDMA_CM_EVENT_ROUTE_RESOLVED:	return "route resolved ";
	case RDMA_CM_EVENT_ROUTE_ERROR:		return "route error";
	case RDMA_CM_EVENT_CONNECT_REQUEST:	return "connect request";
	case RDMA_CM_EVENT_CONNECT_RESPONSE:	return "connect response";
	case RDMA_CM_EVENT_CONNECT_ERROR:	return "connect error";
	case RDMA_CM_EVENT_UNREACHABLE:		return "unreachable";
	case RDMA_CM_EVENT_REJECTED:		return "rejected";
	case RDMA_CM_EVENT_ESTABLISHED:		return "established";
	case RDMA_CM_EVENT_DISCONNECTED:	return "disconnected";
	case RDMA_CM_EVENT_DEVICE_REMOVAL:	return "device removal";
	case RDMA_CM_EVENT_MULTICAST_JOIN:	return "multicast join";
	case RDMA_CM_EVENT_MULTICAST_ERROR:	return "multicast error";
	case RDMA_CM_EVENT_ADDR_CHANGE:		return "address change";
	case RDMA_CM_EVENT_TIMEWAIT_EXIT:	return "timewait exit";
	default:				return "unrecognized event";
	}
}
EXPORT_SYMBOL(rdma_event_msg);

static const struct {
	const char *name;
	u8 legacy;
} cma_states[__RDMA_CM_S_MAX] = {
	[RDMA_CM_S_IDLE]			= { "IDLE", 0 },
	[RDMA_CM_S_ADDR_QUERY]			= { "ADDR_QUERY", 1 },
	[RDMA_CM_S_ADDR_RESOLVED]		= { "ADDR_RESOLVED", 2 },
	[RDMA_CM_S_ROUTE_QUERY]			= { "ROUTE_QUERY", 3 },
	[RDMA_CM_S_ROUTE_RESOLVED]		= { "ROUTE_RESOLVED", 4 },
	[RDMA_CM_S_CONNECTING]			= { "CONNECTING", 5 },
	[RDMA_CM_S_REQUESTED]			= { "REQUESTED", 5 },
	[RDMA_CM_S_ESTABLISHED]			= { "ESTABLISHED", 5 },
	[RDMA_CM_S_FAILED]			= { "FAILED", 5 },
	[RDMA_CM_S_CLOSED]			= { "CLOSED", 5 },
	[RDMA_CM_S_TIMEWAIT]			= { "TIMEWAIT", 6 },
	[RDMA_CM_S_BOUND]			= { "BOUND", 7 },
	[RDMA_CM_S_LISTEN]			= { "LISTEN", 8 },
	[RDMA_CM_S_REMOVED]			= { "REMOVED", 9 },
	[RDMA_CM_S_DESTROYED]			= { "DESTROYED", 10 },
	[RDMA_CM_S_SERVICE_QUERY]		= { "SERVICE_QUERY", 11 },
	[RDMA_CM_S_SERVICE_RESOLVED]		= { "SERVICE_RESOLVED", 12 },
};

const char *cma_state_name(enum rdma_cm_id_state state)
{
	return cma_states[state].name;
}

/* The number that "rdma resource show cm_id" knows a state by. */
u32 cma_state_legacy(enum rdma_cm_id_state state)
{
	return cma_states[state].legacy;
}

static const char * const cma_reason_names[__RDMA_CM_R_MAX] = {
	[RDMA_CM_R_NONE]			= "NONE",
	[RDMA_CM_R_BAD_STATE]			= "BAD_STATE",
	[RDMA_CM_R_BAD_ADDRESS]			= "BAD_ADDRESS",
	[RDMA_CM_R_DATA_TOO_LONG]		= "DATA_TOO_LONG",
	[RDMA_CM_R_NO_MEMORY]			= "NO_MEMORY",
	[RDMA_CM_R_ID_LIMIT]			= "ID_LIMIT",
	[RDMA_CM_R_MEMBERSHIP_LIMIT]		= "MEMBERSHIP_LIMIT",
	[RDMA_CM_R_ADDR_NOT_LOCAL]		= "ADDR_NOT_LOCAL",
	[RDMA_CM_R_NO_SCOPE]			= "NO_SCOPE",
	[RDMA_CM_R_PORT_IN_USE]			= "PORT_IN_USE",
	[RDMA_CM_R_PORT_PRIVILEGED]		= "PORT_PRIVILEGED",
	[RDMA_CM_R_PORTS_EXHAUSTED]		= "PORTS_EXHAUSTED",
	[RDMA_CM_R_LISTEN_FAILED]		= "LISTEN_FAILED",
	[RDMA_CM_R_NO_ROUTE]			= "NO_ROUTE",
	[RDMA_CM_R_NO_RDMA_DEVICE]		= "NO_RDMA_DEVICE",
	[RDMA_CM_R_NO_GID]			= "NO_GID",
	[RDMA_CM_R_DEVICE_RESTRICTED]		= "DEVICE_RESTRICTED",
	[RDMA_CM_R_NEIGH_TIMEOUT]		= "NEIGH_TIMEOUT",
	[RDMA_CM_R_MTU_TOO_SMALL]		= "MTU_TOO_SMALL",
	[RDMA_CM_R_PATH_QUERY]			= "PATH_QUERY",
	[RDMA_CM_R_MULTICAST_JOIN]		= "MULTICAST_JOIN",
	[RDMA_CM_R_BAD_HEADER]			= "BAD_HEADER",
	[RDMA_CM_R_NO_LISTENER]			= "NO_LISTENER",
	[RDMA_CM_R_WRONG_DEVICE]		= "WRONG_DEVICE",
	[RDMA_CM_R_RETURN_ROUTE]		= "RETURN_ROUTE",
	[RDMA_CM_R_LOOPBACK_ONLY]		= "LOOPBACK_ONLY",
	[RDMA_CM_R_QP_TYPE_MISMATCH]		= "QP_TYPE_MISMATCH",
	[RDMA_CM_R_BACKLOG_OVERFLOW]		= "BACKLOG_OVERFLOW",
	[RDMA_CM_R_LOCAL_REJECT]		= "LOCAL_REJECT",
	[RDMA_CM_R_QP_TYPE_UNSUPPORTED]		= "QP_TYPE_UNSUPPORTED",
	[RDMA_CM_R_QP_SETUP]			= "QP_SETUP",
	[RDMA_CM_R_TRANSPORT_ERROR]		= "TRANSPORT_ERROR",
	[RDMA_CM_R_QKEY_MISMATCH]		= "QKEY_MISMATCH",
	[RDMA_CM_R_PEER_NO_LISTENER]		= "PEER_NO_LISTENER",
	[RDMA_CM_R_PEER_REJECTED]		= "PEER_REJECTED",
	[RDMA_CM_R_PEER_TIMEOUT]		= "PEER_TIMEOUT",
	[RDMA_CM_R_PEER_LEFT]			= "PEER_LEFT",
	[RDMA_CM_R_NEIGH_CHANGED]		= "NEIGH_CHANGED",
	[RDMA_CM_R_DISCONNECT_TIMEOUT]		= "DISCONNECT_TIMEOUT",
	[RDMA_CM_R_LINK_DOWN]			= "LINK_DOWN",
	[RDMA_CM_R_PEER_SILENT]			= "PEER_SILENT",
	[RDMA_CM_R_DEVICE_REMOVED]		= "DEVICE_REMOVED",
};

const char *cma_reason_name(enum rdma_cm_reason reason)
{
	return cma_reason_names[reason] ?: "";
}

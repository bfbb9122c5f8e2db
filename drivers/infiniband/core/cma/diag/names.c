// SPDX-License-Identifier: GPL-2.0-only
/* The names of events, states and reasons. */
#include <uapi/rdma/rdma_cm_names.h>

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

#define CMA_STATE_NAME(upper, lower)	[RDMA_CM_S_##upper] = #upper,
#define CMA_REASON_NAME(upper, lower)	[RDMA_CM_R_##upper] = #upper,

static const char * const cma_state_names[] = { RDMA_CM_STATE_NAMES(CMA_STATE_NAME) };
static const char * const cma_reason_names[] = { RDMA_CM_REASON_NAMES(CMA_REASON_NAME) };

static_assert(ARRAY_SIZE(cma_state_names) == __RDMA_CM_S_MAX);
static_assert(ARRAY_SIZE(cma_reason_names) == __RDMA_CM_R_MAX);

const char *cma_state_name(enum rdma_cm_id_state state)
{
	return cma_state_names[state];
}

const char *cma_reason_name(enum rdma_cm_reason reason)
{
	return cma_reason_names[reason];
}

static const u8 cma_legacy_states[__RDMA_CM_S_MAX] = {
	[RDMA_CM_S_IDLE]		= 0,
	[RDMA_CM_S_ADDR_QUERY]		= 1,
	[RDMA_CM_S_ADDR_RESOLVED]	= 2,
	[RDMA_CM_S_ROUTE_QUERY]		= 3,
	[RDMA_CM_S_ROUTE_RESOLVED]	= 4,
	[RDMA_CM_S_CONNECTING]		= 5,
	[RDMA_CM_S_REQUESTED]		= 5,
	[RDMA_CM_S_ESTABLISHED]		= 5,
	[RDMA_CM_S_FAILED]		= 5,
	[RDMA_CM_S_CLOSED]		= 5,
	[RDMA_CM_S_TIMEWAIT]		= 6,
	[RDMA_CM_S_BOUND]		= 7,
	[RDMA_CM_S_LISTEN]		= 8,
	[RDMA_CM_S_REMOVED]		= 9,
	[RDMA_CM_S_DESTROYED]		= 10,
	[RDMA_CM_S_SERVICE_QUERY]	= 11,
	[RDMA_CM_S_SERVICE_RESOLVED]	= 12,
};

/* The number that "rdma resource show cm_id" knows a state by. */
u32 cma_state_legacy(enum rdma_cm_id_state state)
{
	return cma_legacy_states[state];
}

// SPDX-License-Identifier: GPL-2.0
/* Names for the kernel's numbers. One that a newer kernel adds shows as a number. */
#include <rdma/rdma_cma.h>

#include "rdmacm.h"

static const char *lookup(const char *const *names, size_t count, unsigned int value)
{
	return value < count && names[value] ? names[value] : format("%u", value);
}

const char *state_name(unsigned int state)
{
	static const char *const names[] = {
		[RDMA_CM_S_IDLE]		= "idle",
		[RDMA_CM_S_BOUND]		= "bound",
		[RDMA_CM_S_LISTEN]		= "listen",
		[RDMA_CM_S_ADDR_QUERY]		= "addr_query",
		[RDMA_CM_S_ADDR_RESOLVED]	= "addr_resolved",
		[RDMA_CM_S_ROUTE_QUERY]		= "route_query",
		[RDMA_CM_S_ROUTE_RESOLVED]	= "route_resolved",
		[RDMA_CM_S_CONNECTING]		= "connecting",
		[RDMA_CM_S_REQUESTED]		= "requested",
		[RDMA_CM_S_ESTABLISHED]		= "established",
		[RDMA_CM_S_FAILED]		= "failed",
		[RDMA_CM_S_CLOSED]		= "closed",
		[RDMA_CM_S_TIMEWAIT]		= "timewait",
		[RDMA_CM_S_REMOVED]		= "removed",
		[RDMA_CM_S_DESTROYED]		= "destroyed",
		[RDMA_CM_S_SERVICE_QUERY]	= "service_query",
		[RDMA_CM_S_SERVICE_RESOLVED]	= "service_resolved",
	};

	static_assert(ARRAY_SIZE(names) == __RDMA_CM_S_MAX, "a state has no name");
	return lookup(names, ARRAY_SIZE(names), state);
}

const char *port_space_name(unsigned int ps)
{
	switch (ps) {
	case RDMA_PS_IPOIB:
		return "ipoib";
	case RDMA_PS_TCP:
		return "tcp";
	case RDMA_PS_UDP:
		return "udp";
	case RDMA_PS_IB:
		return "ib";
	}
	return format("%u", ps);
}

const char *qp_type_name(unsigned int type)
{
	static const char *const names[] = {
		[0]			= "any",
		[IBV_QPT_RC]		= "RC",
		[IBV_QPT_UC]		= "UC",
		[IBV_QPT_UD]		= "UD",
		[IBV_QPT_XRC_SEND]	= "XRC_INI",
		[IBV_QPT_XRC_RECV]	= "XRC_TGT",
	};

	return lookup(names, ARRAY_SIZE(names), type);
}

const char *counter_name(unsigned int counter)
{
	static const char *const names[] = {
		[RDMA_CM_C_IDS_CREATED]		= "ids_created",
		[RDMA_CM_C_IDS_DESTROYED]	= "ids_destroyed",
		[RDMA_CM_C_CONNECTS]		= "connects",
		[RDMA_CM_C_REQUESTS]		= "requests",
		[RDMA_CM_C_REQUESTS_HELD]	= "requests_held",
		[RDMA_CM_C_ESTABLISHED]		= "established",
		[RDMA_CM_C_DISCONNECTED]	= "disconnected",
		[RDMA_CM_C_NEIGH_WAITS]		= "neigh_waits",
		[RDMA_CM_C_PATH_QUERIES]	= "path_queries",
		[RDMA_CM_C_PATHS_SHARED]	= "paths_shared",
		[RDMA_CM_C_KEEPALIVE_PROBES]	= "keepalive_probes",
	};

	static_assert(ARRAY_SIZE(names) == __RDMA_CM_C_MAX, "a counter has no name");
	return lookup(names, ARRAY_SIZE(names), counter);
}

const char *latency_name(unsigned int latency)
{
	static const char *const names[] = {
		[RDMA_CM_L_RESOLVE_ADDR]	= "resolve_addr",
		[RDMA_CM_L_RESOLVE_ROUTE]	= "resolve_route",
		[RDMA_CM_L_CONNECT]		= "connect",
	};

	static_assert(ARRAY_SIZE(names) == __RDMA_CM_L_MAX, "a histogram has no name");
	return lookup(names, ARRAY_SIZE(names), latency);
}

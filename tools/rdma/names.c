// SPDX-License-Identifier: GPL-2.0
/* Names for the kernel's numbers. One that a newer kernel adds shows as a number. */
#include <strings.h>
#include <rdma/rdma_cma.h>
#include <rdma/rdma_cm_names.h>

#include "rdmacm.h"

#define STATE(upper, lower)	[RDMA_CM_S_##upper] = #lower,
#define REASON(upper, lower)	[RDMA_CM_R_##upper] = #lower,
#define SIDE(upper, lower)	[RDMA_CM_SIDE_##upper] = #lower,
#define ENDING(upper, lower)	[RDMA_CM_E_##upper] = #lower,
#define NET_EVENT(upper, lower)	[RDMA_CM_N_##upper] = #lower,
#define COUNTER(upper, lower)	[RDMA_CM_C_##upper] = #lower,
#define LATENCY(upper, lower)	[RDMA_CM_L_##upper] = #lower,

static const char *lookup(const char *const *names, size_t count, unsigned int value)
{
	return value < count && names[value] ? names[value] : format("%u", value);
}

const char *state_name(unsigned int state)
{
	static const char *const names[] = { RDMA_CM_STATE_NAMES(STATE) };

	return lookup(names, ARRAY_SIZE(names), state);
}

const char *reason_name(unsigned int reason)
{
	static const char *const names[] = { RDMA_CM_REASON_NAMES(REASON) };

	return lookup(names, ARRAY_SIZE(names), reason);
}

unsigned int reason_parse(const char *name)
{
	for (unsigned int number = RDMA_CM_R_NONE + 1; number < __RDMA_CM_R_MAX; number++)
		if (!strcasecmp(name, reason_name(number)))
			return number;
	usage_error("unknown reason \"%s\"; \"rdmacm explain\" lists them", escape(name));
}

const char *side_name(unsigned int side)
{
	static const char *const names[] = { RDMA_CM_SIDE_NAMES(SIDE) };

	return lookup(names, ARRAY_SIZE(names), side);
}

const char *ending_name(unsigned int ending)
{
	static const char *const names[] = { RDMA_CM_ENDING_NAMES(ENDING) };

	return lookup(names, ARRAY_SIZE(names), ending);
}

const char *net_event_name(unsigned int event)
{
	static const char *const names[] = { RDMA_CM_NET_EVENT_NAMES(NET_EVENT) };

	return lookup(names, ARRAY_SIZE(names), event);
}

const char *counter_name(unsigned int counter)
{
	static const char *const names[] = { RDMA_CM_COUNTER_NAMES(COUNTER) };

	return lookup(names, ARRAY_SIZE(names), counter);
}

const char *latency_name(unsigned int latency)
{
	static const char *const names[] = { RDMA_CM_LATENCY_NAMES(LATENCY) };

	return lookup(names, ARRAY_SIZE(names), latency);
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

const char *qp_state_name(unsigned int state)
{
	static const char *const names[] = {
		[IBV_QPS_RESET]	= "RESET",
		[IBV_QPS_INIT]	= "INIT",
		[IBV_QPS_RTR]	= "RTR",
		[IBV_QPS_RTS]	= "RTS",
		[IBV_QPS_SQD]	= "SQD",
		[IBV_QPS_SQE]	= "SQE",
		[IBV_QPS_ERR]	= "ERR",
	};

	return lookup(names, ARRAY_SIZE(names), state);
}

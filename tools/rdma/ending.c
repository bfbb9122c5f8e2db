// SPDX-License-Identifier: GPL-2.0
/* How a connection ended, in sentences. Each function gives one, or "" without its facts. */
#include <stdlib.h>
#include <infiniband/verbs.h>

#include "rdmacm.h"

static const char *lifetime(const struct record *rec)
{
	if (!rec->attr[RDMA_CM_A_LIFETIME])
		return "";
	return format("The connection was up for %s.",
		      format_duration(record_number(rec, RDMA_CM_A_LIFETIME)));
}

static const char *who_and_how(const struct record *rec)
{
	static const char *const causes[] = {
		[RDMA_CM_E_DISCONNECT]	= "its program disconnected",
		[RDMA_CM_E_DESTROY]	= "its program destroyed the id without a disconnect",
		[RDMA_CM_E_EXIT]	= "its process exited without a disconnect",
		[RDMA_CM_E_KEEPALIVE]	= "its keepalive gave up",
		[RDMA_CM_E_KILL]	= "its administrator killed the connection",
		[RDMA_CM_E_DEVICE_REMOVAL] = "its RDMA device was removed",
		[RDMA_CM_E_ADDR_REMOVAL] = "its address or netdev was removed",
		[RDMA_CM_E_STALE]	= "the other side offered the same QP for a new connection",
		[RDMA_CM_E_REJECT]	= "it sent a reject after the other side was connected",
	};
	unsigned int side = record_number(rec, RDMA_CM_A_ENDED_BY);
	unsigned int how = record_number(rec, RDMA_CM_A_HOW);
	const char *who = side == RDMA_CM_SIDE_LOCAL ? "This host" :
			  side == RDMA_CM_SIDE_PEER ? "The peer" : "One side";

	static_assert(ARRAY_SIZE(causes) == __RDMA_CM_E_MAX, "an ending has no text");
	if (!rec->attr[RDMA_CM_A_ENDED_BY])
		return "";
	if (how >= ARRAY_SIZE(causes))
		return format("%s ended it, in a way that this rdmacm does not know.", who);
	if (how != RDMA_CM_E_CLOSE)
		return format("%s ended it: %s.", who, causes[how]);
	if (side == RDMA_CM_SIDE_PEER)
		return "The peer ended it, and did not say how.";
	if (side == RDMA_CM_SIDE_LOCAL)
		return "This host ended it, and the transport does not say how.";
	return "The transport closed it, and does not say which side began.";
}

static const char *killer(const struct record *rec)
{
	struct record who;

	if (!rec->attr[RDMA_CM_A_KILLER])
		return "";
	record_parse_nest(&who, rec->attr[RDMA_CM_A_KILLER]);
	if (!who.attr[RDMA_CM_A_PID])
		return format("It was killed by uid %s.", record_column(&who, RDMA_CM_A_UID));
	return format("It was killed by %s, uid %s.", record_owner(&who),
		      record_column(&who, RDMA_CM_A_UID));
}

/* A healthy client often does not wait for the answer, so this matters only if none came. */
static const char *unanswered(const struct record *rec)
{
	if (!rec->attr[RDMA_CM_A_UNANSWERED] ||
	    record_number(rec, RDMA_CM_A_REASON) != RDMA_CM_R_DISCONNECT_TIMEOUT)
		return "";
	return "The id was destroyed before the peer had answered the disconnect.";
}

static const char *qp_state(const struct record *rec)
{
	if (!rec->attr[RDMA_CM_A_QP_STATE])
		return "";
	switch (record_number(rec, RDMA_CM_A_QP_STATE)) {
	case IBV_QPS_RTS:
		return "The QP was ready to send (RTS).";
	case IBV_QPS_ERR:
		return "The QP was already in the error state (ERR).";
	}
	return format("The QP was in state %s.", record_text(rec, RDMA_CM_A_QP_STATE));
}

static const char *event_text(const struct record *rec)
{
	const char *netdev = record_text(rec, RDMA_CM_A_NETDEV) ?: "its netdev";
	const char *device = record_text(rec, RDMA_CM_A_DEVICE) ?: "its RDMA device";

	switch ((enum rdma_cm_net_event)record_number(rec, RDMA_CM_A_EVENT)) {
	case RDMA_CM_N_LINK_DOWN:
		return format("the link of %s went down", netdev);
	case RDMA_CM_N_LINK_UP:
		return format("the link of %s came up again", netdev);
	case RDMA_CM_N_ADDR_REMOVED:
		return "its local address was removed";
	case RDMA_CM_N_NETDEV_REMOVED:
		return format("%s was removed", netdev);
	case RDMA_CM_N_MTU_CHANGED:
		return format("the MTU of %s changed", netdev);
	case RDMA_CM_N_MAC_CHANGED:
		return format("the link-layer address of %s changed", netdev);
	case RDMA_CM_N_BOND_FAILOVER:
		return format("%s failed over to another link", netdev);
	case RDMA_CM_N_PORT_DOWN:
		return format("the port of %s went down", device);
	case RDMA_CM_N_DEVICE_FATAL:
		return format("%s reported a fatal error", device);
	case RDMA_CM_N_NEIGH_CHANGED:
		return "the link-layer address of the peer changed";
	case RDMA_CM_N_NONE:
	case __RDMA_CM_N_MAX:
		break;
	}
	return "there was an event that this rdmacm does not know";
}

static const char *event(const struct record *rec)
{
	if (!record_number(rec, RDMA_CM_A_EVENT))
		return "";
	return format("%s earlier, %s.", format_duration(record_number(rec, RDMA_CM_A_EVENT_AGE)),
		      event_text(rec));
}

/* The result lasts until the next call. It is empty for a failure that is no ending. */
const char *describe_ending(const struct record *rec)
{
	static const char *(*const sentences[])(const struct record *rec) = {
		lifetime, who_and_how, killer, unanswered, qp_state, event,
	};
	static char *text;
	size_t len;
	FILE *out;

	free(text);
	out = open_memstream(&text, &len);
	for (size_t i = 0; out && i < ARRAY_SIZE(sentences); i++) {
		const char *sentence = sentences[i](rec);

		fprintf(out, "%s%s", *sentence && ftell(out) ? " " : "", sentence);
	}
	if (!out || fclose(out))
		err(EXIT_SYSTEM, "cannot build a message");
	return text;
}

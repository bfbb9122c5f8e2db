/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The generic netlink family of rdma-cm-ng: ids, failures, endings, peers,
 * counters and rules of the caller's network namespace. Numbers here are ABI.
 * Add at the end of a list, and also to <rdma/rdma_cm_names.h> and to
 * Documentation/netlink/specs/rdma_cm.yaml.
 *
 * "Privileged" below means CAP_NET_ADMIN in the initial user namespace.
 */
#ifndef _UAPI_RDMA_CM_NETLINK_H
#define _UAPI_RDMA_CM_NETLINK_H

#define RDMA_CM_GENL_NAME		"rdma_cm"
#define RDMA_CM_GENL_VERSION		1
#define RDMA_CM_GENL_MCGRP_MONITOR	"monitor"
#define RDMA_CM_GENL_MCGRP_HISTORY	"history"

enum rdma_cm_genl_cmd {
	RDMA_CM_CMD_UNSPEC,
	/* Dump: one message per id. */
	RDMA_CM_CMD_ID_GET,
	/*
	 * Dump: recent failures, oldest first; other users' only if privileged. With
	 * SEQ, only those above it. A failure that is repeated gets a new SEQ.
	 */
	RDMA_CM_CMD_FAILURE_GET,
	/* Do: COUNTER, REASON_COUNT and HISTOGRAM nests. Dump: each DEVICE_STATS. */
	RDMA_CM_CMD_STATS_GET,
	/*
	 * To the monitor group: an id changed state. It names no process. A
	 * datagram can hold several, and is at most a page long.
	 */
	RDMA_CM_CMD_STATE_NTF,
	/* Dump: recently ended connections, as FAILURE_GET gives failures. */
	RDMA_CM_CMD_CLOSED_GET,
	/* To the history group, with no attributes: there are new failures to dump. */
	RDMA_CM_CMD_HISTORY_NTF,
	/* Dump: one message for each peer. */
	RDMA_CM_CMD_PEER_GET,
	/* Do, with CAP_NET_ADMIN in the namespace: end the connections of IDS. Replies IDS. */
	RDMA_CM_CMD_KILL,
	/* Dump: one RULE for each rule, in their order. */
	RDMA_CM_CMD_RULE_GET,
	/* Do, with CAP_NET_ADMIN in the namespace: each RULE in turn, all or nothing. */
	RDMA_CM_CMD_RULE_EDIT,
};

/* An attribute that does not apply, or may not be shown, is left out. */
enum rdma_cm_genl_attr {
	RDMA_CM_A_UNSPEC,
	RDMA_CM_A_PAD,

	/* Ids, state changes and failures */
	RDMA_CM_A_ID,		/* u64, never reused in a namespace */
	RDMA_CM_A_PS,		/* u32, enum rdma_ucm_port_space */
	RDMA_CM_A_QP_TYPE,	/* u32, as enum ibv_qp_type */
	RDMA_CM_A_SRC_ADDR,	/* sockaddr_in, sockaddr_in6 or sockaddr_ib */
	RDMA_CM_A_DST_ADDR,	/* likewise */
	RDMA_CM_A_DEVICE,	/* string */
	RDMA_CM_A_PORT,		/* u32, of DEVICE */
	RDMA_CM_A_NETDEV,	/* string */
	RDMA_CM_A_UID,		/* u32; user ids only */
	RDMA_CM_A_PID,		/* u32; own ids, or privileged */
	RDMA_CM_A_COMM,		/* string, any bytes; own ids, or privileged */
	RDMA_CM_A_MODULE,	/* string; kernel ids only */
	RDMA_CM_A_REASON,	/* u32, enum rdma_cm_reason; of an id, its last */

	/* Ids and state changes */
	RDMA_CM_A_STATE,	/* u32, enum rdma_cm_id_state */
	RDMA_CM_A_OLD_STATE,	/* u32; state changes only */
	RDMA_CM_A_CONN_BACKEND,	/* string: "ib_cm", "sidr", "iw_cm" */
	RDMA_CM_A_LINK_BACKEND,	/* string: "infiniband", "roce", "ip" */
	RDMA_CM_A_QPN,		/* u32 */
	RDMA_CM_A_BACKLOG,	/* u32; listeners */
	RDMA_CM_A_UNREAD,	/* u32, events not yet fetched; user ids */
	RDMA_CM_A_HELD,		/* u32, requests in the overflow queue; user listeners */

	/* Failures */
	RDMA_CM_A_SEQ,		/* u64, counts up from 1 in a namespace */
	RDMA_CM_A_TIME,		/* u64, CLOCK_REALTIME in ns; state changes too */
	RDMA_CM_A_STATUS,	/* s32, the errno (negative) or reject code reported */
	RDMA_CM_A_VALUE,	/* u32, a fact that the reason defines */
	RDMA_CM_A_OTHER,	/* string, a name that the reason defines */

	/* Statistics; each nest is repeated */
	RDMA_CM_A_COUNTER,	/* nest: KEY is an enum rdma_cm_counter; COUNT */
	RDMA_CM_A_REASON_COUNT,	/* nest: KEY is an enum rdma_cm_reason; COUNT */
	RDMA_CM_A_HISTOGRAM,	/* nest: KEY is an enum rdma_cm_latency; BUCKETS */
	RDMA_CM_A_KEY,		/* u32 */
	RDMA_CM_A_COUNT,	/* u64 */
	RDMA_CM_A_BUCKETS,	/* u64[]: [0] under 1 us, [n] under 2^n us, the last all else */

	/* More about ids; about failures, endings and peers where it applies */
	RDMA_CM_A_AGE,		/* u64, ms since the id was made */
	RDMA_CM_A_PATH_MTU,	/* u32, bytes */
	RDMA_CM_A_PORT_MTU,	/* u32, bytes; the most that our port takes, if below PATH_MTU */
	RDMA_CM_A_TOS,		/* u32 */
	RDMA_CM_A_PEER_QPN,	/* u32 */
	RDMA_CM_A_REPEATS,	/* u32, messages that we had to send again; needs our ib_cm */
	RDMA_CM_A_CONNECT_TIMEOUT, /* u32, ms */
	RDMA_CM_A_KEEPALIVE,	/* u32, ms */
	RDMA_CM_A_PERSIST,	/* flag */
	RDMA_CM_A_RULES,	/* u32[], the PREF of each rule that gave the id a setting */

	/* More about failures. One record stands for COUNT like failures; TIME is the last's. */
	RDMA_CM_A_FIRST_TIME,	/* u64, as TIME */
	RDMA_CM_A_LIMIT,	/* u32, a second fact that the reason defines */

	/* Endings, which have a REASON if they are abnormal; their failures have these too */
	RDMA_CM_A_LIFETIME,	/* u64, ms from ESTABLISHED to the end */
	RDMA_CM_A_ENDED_BY,	/* u32, enum rdma_cm_side */
	RDMA_CM_A_HOW,		/* u32, enum rdma_cm_ending */
	RDMA_CM_A_QP_STATE,	/* u32, as enum ibv_qp_state, just before the end; kernel QPs */
	RDMA_CM_A_UNANSWERED,	/* flag: the id went before the peer had answered its disconnect */
	RDMA_CM_A_EVENT,	/* u32, enum rdma_cm_net_event: the last one, if it was recent */
	RDMA_CM_A_EVENT_AGE,	/* u32, ms from that to the end */
	RDMA_CM_A_KILLER,	/* nest: UID, PID and COMM of whoever used KILL */

	/* Peers, named by DST_ADDR with no port */
	RDMA_CM_A_CONNECTIONS,	/* u32, established now */
	RDMA_CM_A_ESTABLISHED,	/* u64, ever */
	RDMA_CM_A_FAILURES,	/* u64 */
	RDMA_CM_A_RESPONSE_TIME, /* u32, us from our request or accept to the answer; smoothed */

	/* More statistics */
	RDMA_CM_A_SUM,		/* u64, ns; in HISTOGRAM */
	RDMA_CM_A_DEVICE_STATS,	/* nest: DEVICE, and its COUNTER and REASON_COUNT nests */

	/* Administration */
	RDMA_CM_A_IDS,		/* u64[], ascending, at most RDMA_CM_KILL_MAX */
	RDMA_CM_A_RULE,		/* nest of enum rdma_cm_rule_attr */

	__RDMA_CM_A_MAX,
	RDMA_CM_A_MAX = __RDMA_CM_A_MAX - 1
};

#define RDMA_CM_KILL_MAX	4096
#define RDMA_CM_RULES_MAX	1024	/* in a namespace */

/* What a rule leaves out, it does not match by, or does not set. */
enum rdma_cm_rule_attr {
	RDMA_CM_RULE_A_UNSPEC,
	RDMA_CM_RULE_A_PAD,
	RDMA_CM_RULE_A_OP,		/* u32, enum rdma_cm_rule_op; in RULE_EDIT */
	RDMA_CM_RULE_A_PREF,		/* u32, its place in the order and its name; lowest first */
	RDMA_CM_RULE_A_HITS,		/* u64, ids that it gave a setting; in RULE_GET */

	/* What it matches */
	RDMA_CM_RULE_A_SRC,		/* this host's address: 4 or 16 bytes */
	RDMA_CM_RULE_A_SRC_LEN,		/* u8, bits */
	RDMA_CM_RULE_A_DST,		/* the peer's, likewise */
	RDMA_CM_RULE_A_DST_LEN,		/* u8 */
	RDMA_CM_RULE_A_PORT_MIN,	/* u16, of the listening side */
	RDMA_CM_RULE_A_PORT_MAX,	/* u16 */
	RDMA_CM_RULE_A_UID,		/* u32 */
	RDMA_CM_RULE_A_MODULE,		/* string */

	/* What it sets */
	RDMA_CM_RULE_A_CONNECT_TIMEOUT,	/* u32, ms */
	RDMA_CM_RULE_A_KEEPALIVE,	/* u32, ms */
	RDMA_CM_RULE_A_TOS,		/* u8 */
	RDMA_CM_RULE_A_ACK_TIMEOUT,	/* u8, 0 to 31 */
	RDMA_CM_RULE_A_MIN_RNR,		/* u8, 0 to 31 */
	RDMA_CM_RULE_A_DEVICE,		/* string */
	RDMA_CM_RULE_A_PERSIST,		/* u8, 0 or 1 */

	__RDMA_CM_RULE_A_MAX,
	RDMA_CM_RULE_A_MAX = __RDMA_CM_RULE_A_MAX - 1
};

enum rdma_cm_rule_op {
	RDMA_CM_RULE_ADD,
	RDMA_CM_RULE_DEL,
	RDMA_CM_RULE_FLUSH,
};

/* Finer than the states of "rdma resource show cm_id", and numbered apart. */
enum rdma_cm_id_state {
	RDMA_CM_S_IDLE,
	RDMA_CM_S_BOUND,
	RDMA_CM_S_LISTEN,
	RDMA_CM_S_ADDR_QUERY,
	RDMA_CM_S_ADDR_RESOLVED,
	RDMA_CM_S_ROUTE_QUERY,
	RDMA_CM_S_ROUTE_RESOLVED,
	RDMA_CM_S_CONNECTING,	/* the active side, until established */
	RDMA_CM_S_REQUESTED,	/* the passive side, until established */
	RDMA_CM_S_ESTABLISHED,
	RDMA_CM_S_FAILED,	/* rejected, unreachable or broken */
	RDMA_CM_S_CLOSED,	/* disconnected, with nothing to follow */
	RDMA_CM_S_TIMEWAIT,	/* disconnected; TIMEWAIT_EXIT may follow */
	RDMA_CM_S_REMOVED,	/* its device is going away */
	RDMA_CM_S_DESTROYED,
	RDMA_CM_S_SERVICE_QUERY,
	RDMA_CM_S_SERVICE_RESOLVED,
	__RDMA_CM_S_MAX
};

/* Each comment names the VALUE and OTHER that come with the reason. */
enum rdma_cm_reason {
	RDMA_CM_R_NONE,

	/* Calls */
	RDMA_CM_R_BAD_STATE,		/* VALUE: the enum rdma_cm_id_state */
	RDMA_CM_R_BAD_ADDRESS,		/* an unsupported or mixed family, or service ID */
	RDMA_CM_R_DATA_TOO_LONG,	/* VALUE: the most that fits */
	RDMA_CM_R_NO_MEMORY,
	RDMA_CM_R_ID_LIMIT,		/* VALUE: the cap */
	RDMA_CM_R_MEMBERSHIP_LIMIT,	/* VALUE: the cap */

	/* Bind and listen */
	RDMA_CM_R_ADDR_NOT_LOCAL,
	RDMA_CM_R_NO_SCOPE,		/* link-local, with no or an unknown scope */
	RDMA_CM_R_PORT_IN_USE,		/* VALUE, OTHER: the holder's pid and name, if visible */
	RDMA_CM_R_PORT_PRIVILEGED,
	RDMA_CM_R_PORTS_EXHAUSTED,	/* VALUE: the size of the range */
	RDMA_CM_R_LISTEN_FAILED,	/* the transport refused, on DEVICE */

	/* Resolution */
	RDMA_CM_R_NO_ROUTE,
	RDMA_CM_R_NO_RDMA_DEVICE,	/* on NETDEV, or with none: at all; VALUE 1: container */
	RDMA_CM_R_NO_GID,		/* DEVICE serves NETDEV, but not this address */
	RDMA_CM_R_DEVICE_RESTRICTED,	/* OTHER: the device that the id is limited to */
	RDMA_CM_R_NEIGH_TIMEOUT,	/* VALUE: ms waited */
	RDMA_CM_R_MTU_TOO_SMALL,	/* VALUE: the MTU of NETDEV */
	RDMA_CM_R_PATH_QUERY,		/* the subnet administrator gave no path */
	RDMA_CM_R_MULTICAST_JOIN,

	/* Incoming requests that were refused */
	RDMA_CM_R_BAD_HEADER,
	RDMA_CM_R_NO_LISTENER,		/* the port is open, but not for this address */
	RDMA_CM_R_WRONG_DEVICE,		/* came by NETDEV; OTHER: the netdev with the address */
	RDMA_CM_R_RETURN_ROUTE,		/* came by NETDEV; OTHER: the way back, if any */
	RDMA_CM_R_LOOPBACK_ONLY,
	RDMA_CM_R_QP_TYPE_MISMATCH,	/* VALUE: the request's type */
	RDMA_CM_R_BACKLOG_OVERFLOW,	/* VALUE: the backlog */
	RDMA_CM_R_LOCAL_REJECT,		/* by the listener's owner */

	/* Connections */
	RDMA_CM_R_QP_TYPE_UNSUPPORTED,
	RDMA_CM_R_QP_SETUP,		/* VALUE: the state that the QP did not reach */
	RDMA_CM_R_TRANSPORT_ERROR,	/* the transport's own errno */
	RDMA_CM_R_QKEY_MISMATCH,
	RDMA_CM_R_PEER_NO_LISTENER,
	RDMA_CM_R_PEER_REJECTED,
	RDMA_CM_R_PEER_TIMEOUT,		/* VALUE: ms waited */
	RDMA_CM_R_PEER_LEFT,		/* before we accepted, rejected or disconnected */
	RDMA_CM_R_NEIGH_CHANGED,
	RDMA_CM_R_DISCONNECT_TIMEOUT,
	RDMA_CM_R_LINK_DOWN,		/* VALUE: the keepalive time, ms */
	RDMA_CM_R_PEER_SILENT,		/* VALUE: the keepalive time, ms */
	RDMA_CM_R_DEVICE_REMOVED,

	/* Causes on this host */
	RDMA_CM_R_ADDR_REMOVED,		/* VALUE: 0; 1 with its netdev; 2 by a new MAC */
	RDMA_CM_R_QP1_ERROR,		/* the port's QP1 is in the error state */
	RDMA_CM_R_CREDENTIALS_CHANGED,	/* since the process opened the device */
	RDMA_CM_R_DEVICE_HIDDEN,	/* exclusive netns mode keeps NETDEV's device elsewhere */
	RDMA_CM_R_KILLED,
	RDMA_CM_R_QP_ERROR,		/* the QP had failed before its owner closed */

	/* Causes on the way, or at the peer */
	RDMA_CM_R_STALE_CONNECTION,	/* an older connection had the same QP number */
	RDMA_CM_R_REPLIES_LOST,		/* VALUE: ms since we accepted */
	RDMA_CM_R_MTU_MISMATCH,		/* VALUE: the path's MTU; LIMIT: the server's, if known */
	RDMA_CM_R_PEER_RESTARTED,
	RDMA_CM_R_PEER_ABORTED,		/* VALUE: the enum rdma_cm_ending that it gave */

	/* Requests that our ib_cm refused or dropped by itself */
	RDMA_CM_R_PORT_CLOSED,		/* nobody listens on the port, on DEVICE */
	RDMA_CM_R_BAD_PATH,		/* STATUS: the reject code */
	RDMA_CM_R_REQUEST_FLOOD,	/* beyond max_requests */
	RDMA_CM_R_CANNOT_REPLY,		/* no route or neighbour leads back to the sender */
	__RDMA_CM_R_MAX
};

enum rdma_cm_side {
	RDMA_CM_SIDE_LOCAL,
	RDMA_CM_SIDE_PEER,
	RDMA_CM_SIDE_UNKNOWN,		/* the transport does not say */
	__RDMA_CM_SIDE_MAX
};

/* How a connection ended. Between two of ours on the IB CM, the peer is told this number. */
enum rdma_cm_ending {
	RDMA_CM_E_CLOSE,		/* the peer or the transport has not said how */
	RDMA_CM_E_DISCONNECT,
	RDMA_CM_E_DESTROY,		/* of the id, without a disconnect */
	RDMA_CM_E_EXIT,			/* of the process, likewise */
	RDMA_CM_E_KEEPALIVE,
	RDMA_CM_E_KILL,
	RDMA_CM_E_DEVICE_REMOVAL,
	RDMA_CM_E_ADDR_REMOVAL,
	RDMA_CM_E_STALE,		/* the peer has offered its QP for a new connection */
	RDMA_CM_E_REJECT,		/* one side had it established, and the other rejected */
	__RDMA_CM_E_MAX
};

/* What has happened to a connection's netdev, address or port. */
enum rdma_cm_net_event {
	RDMA_CM_N_NONE,
	RDMA_CM_N_LINK_DOWN,
	RDMA_CM_N_LINK_UP,		/* again */
	RDMA_CM_N_ADDR_REMOVED,
	RDMA_CM_N_NETDEV_REMOVED,
	RDMA_CM_N_MTU_CHANGED,
	RDMA_CM_N_MAC_CHANGED,		/* ours */
	RDMA_CM_N_BOND_FAILOVER,
	RDMA_CM_N_PORT_DOWN,
	RDMA_CM_N_DEVICE_FATAL,
	RDMA_CM_N_NEIGH_CHANGED,	/* the peer's MAC */
	__RDMA_CM_N_MAX
};

enum rdma_cm_counter {
	RDMA_CM_C_IDS_CREATED,
	RDMA_CM_C_IDS_DESTROYED,
	RDMA_CM_C_CONNECTS,
	RDMA_CM_C_REQUESTS,		/* that reached a listener */
	RDMA_CM_C_REQUESTS_HELD,	/* in an overflow queue */
	RDMA_CM_C_ESTABLISHED,
	RDMA_CM_C_DISCONNECTED,
	RDMA_CM_C_NEIGH_WAITS,
	RDMA_CM_C_PATH_QUERIES,		/* sent to the subnet administrator */
	RDMA_CM_C_PATHS_SHARED,		/* answered by another id's query */
	RDMA_CM_C_KEEPALIVE_PROBES,
	RDMA_CM_C_REDIALS,		/* requests made again, out of the client's sight */
	__RDMA_CM_C_MAX
};

/* From the call to its successful event. */
enum rdma_cm_latency {
	RDMA_CM_L_RESOLVE_ADDR,
	RDMA_CM_L_RESOLVE_ROUTE,
	RDMA_CM_L_CONNECT,
	__RDMA_CM_L_MAX
};

#endif /* _UAPI_RDMA_CM_NETLINK_H */

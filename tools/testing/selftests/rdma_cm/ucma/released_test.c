// SPDX-License-Identifier: GPL-2.0
/*
 * What programs were built against: the numbers and layouts of our headers, and the
 * sysctls. Add to these lists, but never change or remove an entry. The tool's part
 * is in tool/released_test.c, and the exports are in modules/kapi/ext.c.
 *
 * lab: ours short
 */
#include <stddef.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>

#include "harness.h"

#include <rdma/rdma_cm_ext.h>
#include <rdma/rdma_cm_netlink.h>

/* In each of these lists, the position is the number. */
static const int options[] = {
	RDMA_OPTION_EXT_QP_TYPE, RDMA_OPTION_EXT_DEVICE, RDMA_OPTION_EXT_CONNECT_TIMEOUT,
	RDMA_OPTION_EXT_KEEPALIVE, RDMA_OPTION_EXT_MIN_RNR_TIMER, RDMA_OPTION_EXT_PERSIST,
};

static const int commands[] = {
	RDMA_CM_CMD_UNSPEC, RDMA_CM_CMD_ID_GET, RDMA_CM_CMD_FAILURE_GET, RDMA_CM_CMD_STATS_GET,
	RDMA_CM_CMD_STATE_NTF, RDMA_CM_CMD_CLOSED_GET, RDMA_CM_CMD_HISTORY_NTF,
	RDMA_CM_CMD_PEER_GET, RDMA_CM_CMD_KILL, RDMA_CM_CMD_RULE_GET, RDMA_CM_CMD_RULE_EDIT,
};

static const int attributes[] = {
	RDMA_CM_A_UNSPEC, RDMA_CM_A_PAD, RDMA_CM_A_ID, RDMA_CM_A_PS, RDMA_CM_A_QP_TYPE,
	RDMA_CM_A_SRC_ADDR, RDMA_CM_A_DST_ADDR, RDMA_CM_A_DEVICE, RDMA_CM_A_PORT, RDMA_CM_A_NETDEV,
	RDMA_CM_A_UID, RDMA_CM_A_PID, RDMA_CM_A_COMM, RDMA_CM_A_MODULE, RDMA_CM_A_REASON,
	RDMA_CM_A_STATE, RDMA_CM_A_OLD_STATE, RDMA_CM_A_CONN_BACKEND, RDMA_CM_A_LINK_BACKEND,
	RDMA_CM_A_QPN, RDMA_CM_A_BACKLOG, RDMA_CM_A_UNREAD, RDMA_CM_A_HELD, RDMA_CM_A_SEQ,
	RDMA_CM_A_TIME, RDMA_CM_A_STATUS, RDMA_CM_A_VALUE, RDMA_CM_A_OTHER, RDMA_CM_A_COUNTER,
	RDMA_CM_A_REASON_COUNT, RDMA_CM_A_HISTOGRAM, RDMA_CM_A_KEY, RDMA_CM_A_COUNT,
	RDMA_CM_A_BUCKETS, RDMA_CM_A_AGE, RDMA_CM_A_PATH_MTU, RDMA_CM_A_PORT_MTU, RDMA_CM_A_TOS,
	RDMA_CM_A_PEER_QPN, RDMA_CM_A_REPEATS, RDMA_CM_A_CONNECT_TIMEOUT, RDMA_CM_A_KEEPALIVE,
	RDMA_CM_A_PERSIST, RDMA_CM_A_RULES, RDMA_CM_A_FIRST_TIME, RDMA_CM_A_LIMIT,
	RDMA_CM_A_LIFETIME, RDMA_CM_A_ENDED_BY, RDMA_CM_A_HOW, RDMA_CM_A_QP_STATE,
	RDMA_CM_A_UNANSWERED, RDMA_CM_A_EVENT, RDMA_CM_A_EVENT_AGE, RDMA_CM_A_KILLER,
	RDMA_CM_A_CONNECTIONS, RDMA_CM_A_ESTABLISHED, RDMA_CM_A_FAILURES, RDMA_CM_A_RESPONSE_TIME,
	RDMA_CM_A_SUM, RDMA_CM_A_DEVICE_STATS, RDMA_CM_A_IDS, RDMA_CM_A_RULE,
};

static const int states[] = {
	RDMA_CM_S_IDLE, RDMA_CM_S_BOUND, RDMA_CM_S_LISTEN, RDMA_CM_S_ADDR_QUERY,
	RDMA_CM_S_ADDR_RESOLVED, RDMA_CM_S_ROUTE_QUERY, RDMA_CM_S_ROUTE_RESOLVED,
	RDMA_CM_S_CONNECTING, RDMA_CM_S_REQUESTED, RDMA_CM_S_ESTABLISHED, RDMA_CM_S_FAILED,
	RDMA_CM_S_CLOSED, RDMA_CM_S_TIMEWAIT, RDMA_CM_S_REMOVED, RDMA_CM_S_DESTROYED,
	RDMA_CM_S_SERVICE_QUERY, RDMA_CM_S_SERVICE_RESOLVED,
};

static const int reasons[] = {
	RDMA_CM_R_NONE, RDMA_CM_R_BAD_STATE, RDMA_CM_R_BAD_ADDRESS, RDMA_CM_R_DATA_TOO_LONG,
	RDMA_CM_R_NO_MEMORY, RDMA_CM_R_ID_LIMIT, RDMA_CM_R_MEMBERSHIP_LIMIT,
	RDMA_CM_R_ADDR_NOT_LOCAL, RDMA_CM_R_NO_SCOPE, RDMA_CM_R_PORT_IN_USE,
	RDMA_CM_R_PORT_PRIVILEGED, RDMA_CM_R_PORTS_EXHAUSTED, RDMA_CM_R_LISTEN_FAILED,
	RDMA_CM_R_NO_ROUTE, RDMA_CM_R_NO_RDMA_DEVICE, RDMA_CM_R_NO_GID, RDMA_CM_R_DEVICE_RESTRICTED,
	RDMA_CM_R_NEIGH_TIMEOUT, RDMA_CM_R_MTU_TOO_SMALL, RDMA_CM_R_PATH_QUERY,
	RDMA_CM_R_MULTICAST_JOIN, RDMA_CM_R_BAD_HEADER, RDMA_CM_R_NO_LISTENER,
	RDMA_CM_R_WRONG_DEVICE, RDMA_CM_R_RETURN_ROUTE, RDMA_CM_R_LOOPBACK_ONLY,
	RDMA_CM_R_QP_TYPE_MISMATCH, RDMA_CM_R_BACKLOG_OVERFLOW, RDMA_CM_R_LOCAL_REJECT,
	RDMA_CM_R_QP_TYPE_UNSUPPORTED, RDMA_CM_R_QP_SETUP, RDMA_CM_R_TRANSPORT_ERROR,
	RDMA_CM_R_QKEY_MISMATCH, RDMA_CM_R_PEER_NO_LISTENER, RDMA_CM_R_PEER_REJECTED,
	RDMA_CM_R_PEER_TIMEOUT, RDMA_CM_R_PEER_LEFT, RDMA_CM_R_NEIGH_CHANGED,
	RDMA_CM_R_DISCONNECT_TIMEOUT, RDMA_CM_R_LINK_DOWN, RDMA_CM_R_PEER_SILENT,
	RDMA_CM_R_DEVICE_REMOVED, RDMA_CM_R_ADDR_REMOVED, RDMA_CM_R_QP1_ERROR,
	RDMA_CM_R_CREDENTIALS_CHANGED, RDMA_CM_R_DEVICE_HIDDEN, RDMA_CM_R_KILLED,
	RDMA_CM_R_QP_ERROR, RDMA_CM_R_STALE_CONNECTION, RDMA_CM_R_REPLIES_LOST,
	RDMA_CM_R_MTU_MISMATCH, RDMA_CM_R_PEER_RESTARTED, RDMA_CM_R_PEER_ABORTED,
	RDMA_CM_R_PORT_CLOSED, RDMA_CM_R_BAD_PATH, RDMA_CM_R_REQUEST_FLOOD, RDMA_CM_R_CANNOT_REPLY,
};

static const int counters[] = {
	RDMA_CM_C_IDS_CREATED, RDMA_CM_C_IDS_DESTROYED, RDMA_CM_C_CONNECTS, RDMA_CM_C_REQUESTS,
	RDMA_CM_C_REQUESTS_HELD, RDMA_CM_C_ESTABLISHED, RDMA_CM_C_DISCONNECTED,
	RDMA_CM_C_NEIGH_WAITS, RDMA_CM_C_PATH_QUERIES, RDMA_CM_C_PATHS_SHARED,
	RDMA_CM_C_KEEPALIVE_PROBES, RDMA_CM_C_REDIALS,
};

static const int latencies[] = {
	RDMA_CM_L_RESOLVE_ADDR, RDMA_CM_L_RESOLVE_ROUTE, RDMA_CM_L_CONNECT,
};

static const int sides[] = {
	RDMA_CM_SIDE_LOCAL, RDMA_CM_SIDE_PEER, RDMA_CM_SIDE_UNKNOWN,
};

static const int endings[] = {
	RDMA_CM_E_CLOSE, RDMA_CM_E_DISCONNECT, RDMA_CM_E_DESTROY, RDMA_CM_E_EXIT,
	RDMA_CM_E_KEEPALIVE, RDMA_CM_E_KILL, RDMA_CM_E_DEVICE_REMOVAL, RDMA_CM_E_ADDR_REMOVAL,
	RDMA_CM_E_STALE, RDMA_CM_E_REJECT,
};

static const int net_events[] = {
	RDMA_CM_N_NONE, RDMA_CM_N_LINK_DOWN, RDMA_CM_N_LINK_UP, RDMA_CM_N_ADDR_REMOVED,
	RDMA_CM_N_NETDEV_REMOVED, RDMA_CM_N_MTU_CHANGED, RDMA_CM_N_MAC_CHANGED,
	RDMA_CM_N_BOND_FAILOVER, RDMA_CM_N_PORT_DOWN, RDMA_CM_N_DEVICE_FATAL,
	RDMA_CM_N_NEIGH_CHANGED,
};

static const int rule_attributes[] = {
	RDMA_CM_RULE_A_UNSPEC, RDMA_CM_RULE_A_PAD, RDMA_CM_RULE_A_OP, RDMA_CM_RULE_A_PREF,
	RDMA_CM_RULE_A_HITS, RDMA_CM_RULE_A_SRC, RDMA_CM_RULE_A_SRC_LEN, RDMA_CM_RULE_A_DST,
	RDMA_CM_RULE_A_DST_LEN, RDMA_CM_RULE_A_PORT_MIN, RDMA_CM_RULE_A_PORT_MAX,
	RDMA_CM_RULE_A_UID, RDMA_CM_RULE_A_MODULE, RDMA_CM_RULE_A_CONNECT_TIMEOUT,
	RDMA_CM_RULE_A_KEEPALIVE, RDMA_CM_RULE_A_TOS, RDMA_CM_RULE_A_ACK_TIMEOUT,
	RDMA_CM_RULE_A_MIN_RNR, RDMA_CM_RULE_A_DEVICE, RDMA_CM_RULE_A_PERSIST,
};

static const int rule_ops[] = {
	RDMA_CM_RULE_ADD, RDMA_CM_RULE_DEL, RDMA_CM_RULE_FLUSH,
};

/* The first position that holds another number, or -1. */
static int misplaced(const int *list, int count)
{
	for (int i = 0; i < count; i++)
		if (list[i] != i)
			return i;
	return -1;
}

TEST(option_numbers)
{
	EXPECT_EQ(0x4e47, RDMA_OPTION_EXT);
	EXPECT_EQ(-1, misplaced(options, ARRAY_SIZE(options)));
	EXPECT_EQ(100, RDMA_EXT_KEEPALIVE_MIN_MS);
	EXPECT_EQ(86400000, RDMA_EXT_WAIT_MAX_MS);
}

/* The kernel takes exactly this size, so it cannot even grow. */
TEST(device_structure)
{
	struct rdma_ext_device device;

	EXPECT_EQ(68, sizeof(device));
	EXPECT_EQ(0, offsetof(struct rdma_ext_device, name));
	EXPECT_EQ(64, sizeof(device.name));
	EXPECT_EQ(64, offsetof(struct rdma_ext_device, port));
	EXPECT_EQ(4, sizeof(device.port));
}

TEST(netlink_numbers)
{
	EXPECT_STREQ("rdma_cm", RDMA_CM_GENL_NAME);
	EXPECT_STREQ("monitor", RDMA_CM_GENL_MCGRP_MONITOR);
	EXPECT_STREQ("history", RDMA_CM_GENL_MCGRP_HISTORY);
	EXPECT_EQ(1, RDMA_CM_GENL_VERSION);
	EXPECT_EQ(-1, misplaced(commands, ARRAY_SIZE(commands)));
	EXPECT_EQ(-1, misplaced(attributes, ARRAY_SIZE(attributes)));
	EXPECT_LE(RDMA_CM_A_RULE, RDMA_CM_A_MAX);
	EXPECT_EQ(-1, misplaced(states, ARRAY_SIZE(states)));
	EXPECT_EQ(-1, misplaced(reasons, ARRAY_SIZE(reasons)));
	EXPECT_EQ(-1, misplaced(counters, ARRAY_SIZE(counters)));
	EXPECT_EQ(-1, misplaced(latencies, ARRAY_SIZE(latencies)));
	EXPECT_EQ(-1, misplaced(sides, ARRAY_SIZE(sides)));
	EXPECT_EQ(-1, misplaced(endings, ARRAY_SIZE(endings)));
	EXPECT_EQ(-1, misplaced(net_events, ARRAY_SIZE(net_events)));
	EXPECT_EQ(-1, misplaced(rule_attributes, ARRAY_SIZE(rule_attributes)));
	EXPECT_EQ(-1, misplaced(rule_ops, ARRAY_SIZE(rule_ops)));
	EXPECT_LE(RDMA_CM_RULE_A_PERSIST, RDMA_CM_RULE_A_MAX);
	EXPECT_LE(4096, RDMA_CM_KILL_MAX);
	EXPECT_LE(1024, RDMA_CM_RULES_MAX);
}

/* An id for each 8 KiB of memory. */
static long scaled_ids(void)
{
	struct sysinfo info = {};

	sysinfo(&info);
	return MAX((__u64)info.totalram * info.mem_unit / 8192, 65536);
}

TEST(sysctls)
{
	const long ids = scaled_ids();
	const struct {
		const char *path;
		long value;
	} sysctls[] = {
		{ "/proc/sys/net/rdma_cm/connect_timeout_ms", 0 },
		{ "/proc/sys/net/rdma_cm/keepalive_ms", 0 },
		{ "/proc/sys/net/rdma_cm/strict_mtu", 0 },
		{ "/proc/sys/net/rdma_ucm/max_backlog", 1024 },
		{ "/proc/sys/net/rdma_ucm/max_overflow", 1024 },
		{ "/proc/sys/net/rdma_ucm/max_user_ids", ids },
		{ "/proc/sys/net/rdma_ucm/max_user_memberships", ids },
		{ "/proc/sys/net/rdma_ucm/max_user_listeners", MAX(ids / 256, 1024) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sysctls); i++) {
		/* A built-in CM counts the memory before the boot has freed its own. */
		long slack = sysctls[i].value > 1024 ? sysctls[i].value / 20 : 0;
		struct stat st = {};

		stat(sysctls[i].path, &st);
		EXPECT_EQ(S_IFREG | 0644, st.st_mode)
			TH_LOG("%s", sysctls[i].path);
		EXPECT_GE(slack, labs(file_read_long(sysctls[i].path) - sysctls[i].value))
			TH_LOG("%s should be %ld", sysctls[i].path, sysctls[i].value);
	}
}

TEST_HARNESS_MAIN

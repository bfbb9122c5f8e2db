/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The names of the values in <rdma/rdma_cm_netlink.h>, for the kernel and for tools. Each
 * list calls X(NAME, name) for every value of one enum, whose constant is the prefix and NAME:
 *
 *	#define NAME(upper, lower) [RDMA_CM_R_##upper] = #lower,
 *	static const char * const reasons[] = { RDMA_CM_REASON_NAMES(NAME) };
 */
#ifndef _UAPI_RDMA_CM_NAMES_H
#define _UAPI_RDMA_CM_NAMES_H

/* enum rdma_cm_id_state, with the prefix RDMA_CM_S_ */
#define RDMA_CM_STATE_NAMES(X) \
	X(IDLE, idle) \
	X(BOUND, bound) \
	X(LISTEN, listen) \
	X(ADDR_QUERY, addr_query) \
	X(ADDR_RESOLVED, addr_resolved) \
	X(ROUTE_QUERY, route_query) \
	X(ROUTE_RESOLVED, route_resolved) \
	X(CONNECTING, connecting) \
	X(REQUESTED, requested) \
	X(ESTABLISHED, established) \
	X(FAILED, failed) \
	X(CLOSED, closed) \
	X(TIMEWAIT, timewait) \
	X(REMOVED, removed) \
	X(DESTROYED, destroyed) \
	X(SERVICE_QUERY, service_query) \
	X(SERVICE_RESOLVED, service_resolved)

/* enum rdma_cm_reason, with the prefix RDMA_CM_R_ */
#define RDMA_CM_REASON_NAMES(X) \
	X(NONE, none) \
	X(BAD_STATE, bad_state) \
	X(BAD_ADDRESS, bad_address) \
	X(DATA_TOO_LONG, data_too_long) \
	X(NO_MEMORY, no_memory) \
	X(ID_LIMIT, id_limit) \
	X(MEMBERSHIP_LIMIT, membership_limit) \
	X(ADDR_NOT_LOCAL, addr_not_local) \
	X(NO_SCOPE, no_scope) \
	X(PORT_IN_USE, port_in_use) \
	X(PORT_PRIVILEGED, port_privileged) \
	X(PORTS_EXHAUSTED, ports_exhausted) \
	X(LISTEN_FAILED, listen_failed) \
	X(NO_ROUTE, no_route) \
	X(NO_RDMA_DEVICE, no_rdma_device) \
	X(NO_GID, no_gid) \
	X(DEVICE_RESTRICTED, device_restricted) \
	X(NEIGH_TIMEOUT, neigh_timeout) \
	X(MTU_TOO_SMALL, mtu_too_small) \
	X(PATH_QUERY, path_query) \
	X(MULTICAST_JOIN, multicast_join) \
	X(BAD_HEADER, bad_header) \
	X(NO_LISTENER, no_listener) \
	X(WRONG_DEVICE, wrong_device) \
	X(RETURN_ROUTE, return_route) \
	X(LOOPBACK_ONLY, loopback_only) \
	X(QP_TYPE_MISMATCH, qp_type_mismatch) \
	X(BACKLOG_OVERFLOW, backlog_overflow) \
	X(LOCAL_REJECT, local_reject) \
	X(QP_TYPE_UNSUPPORTED, qp_type_unsupported) \
	X(QP_SETUP, qp_setup) \
	X(TRANSPORT_ERROR, transport_error) \
	X(QKEY_MISMATCH, qkey_mismatch) \
	X(PEER_NO_LISTENER, peer_no_listener) \
	X(PEER_REJECTED, peer_rejected) \
	X(PEER_TIMEOUT, peer_timeout) \
	X(PEER_LEFT, peer_left) \
	X(NEIGH_CHANGED, neigh_changed) \
	X(DISCONNECT_TIMEOUT, disconnect_timeout) \
	X(LINK_DOWN, link_down) \
	X(PEER_SILENT, peer_silent) \
	X(DEVICE_REMOVED, device_removed) \
	X(ADDR_REMOVED, addr_removed) \
	X(QP1_ERROR, qp1_error) \
	X(CREDENTIALS_CHANGED, credentials_changed) \
	X(DEVICE_HIDDEN, device_hidden) \
	X(KILLED, killed) \
	X(QP_ERROR, qp_error) \
	X(STALE_CONNECTION, stale_connection) \
	X(REPLIES_LOST, replies_lost) \
	X(MTU_MISMATCH, mtu_mismatch) \
	X(PEER_RESTARTED, peer_restarted) \
	X(PEER_ABORTED, peer_aborted) \
	X(PORT_CLOSED, port_closed) \
	X(BAD_PATH, bad_path) \
	X(REQUEST_FLOOD, request_flood) \
	X(CANNOT_REPLY, cannot_reply)

/* enum rdma_cm_side, with the prefix RDMA_CM_SIDE_ */
#define RDMA_CM_SIDE_NAMES(X) \
	X(LOCAL, local) \
	X(PEER, peer) \
	X(UNKNOWN, unknown)

/* enum rdma_cm_ending, with the prefix RDMA_CM_E_ */
#define RDMA_CM_ENDING_NAMES(X) \
	X(CLOSE, close) \
	X(DISCONNECT, disconnect) \
	X(DESTROY, destroy) \
	X(EXIT, exit) \
	X(KEEPALIVE, keepalive) \
	X(KILL, kill) \
	X(DEVICE_REMOVAL, device_removal) \
	X(ADDR_REMOVAL, addr_removal) \
	X(STALE, stale) \
	X(REJECT, reject)

/* enum rdma_cm_net_event, with the prefix RDMA_CM_N_ */
#define RDMA_CM_NET_EVENT_NAMES(X) \
	X(NONE, none) \
	X(LINK_DOWN, link_down) \
	X(LINK_UP, link_up) \
	X(ADDR_REMOVED, addr_removed) \
	X(NETDEV_REMOVED, netdev_removed) \
	X(MTU_CHANGED, mtu_changed) \
	X(MAC_CHANGED, mac_changed) \
	X(BOND_FAILOVER, bond_failover) \
	X(PORT_DOWN, port_down) \
	X(DEVICE_FATAL, device_fatal) \
	X(NEIGH_CHANGED, neigh_changed)

/* enum rdma_cm_counter, with the prefix RDMA_CM_C_ */
#define RDMA_CM_COUNTER_NAMES(X) \
	X(IDS_CREATED, ids_created) \
	X(IDS_DESTROYED, ids_destroyed) \
	X(CONNECTS, connects) \
	X(REQUESTS, requests) \
	X(REQUESTS_HELD, requests_held) \
	X(ESTABLISHED, established) \
	X(DISCONNECTED, disconnected) \
	X(NEIGH_WAITS, neigh_waits) \
	X(PATH_QUERIES, path_queries) \
	X(PATHS_SHARED, paths_shared) \
	X(KEEPALIVE_PROBES, keepalive_probes) \
	X(REDIALS, redials)

/* enum rdma_cm_latency, with the prefix RDMA_CM_L_ */
#define RDMA_CM_LATENCY_NAMES(X) \
	X(RESOLVE_ADDR, resolve_addr) \
	X(RESOLVE_ROUTE, resolve_route) \
	X(CONNECT, connect)

#endif /* _UAPI_RDMA_CM_NAMES_H */

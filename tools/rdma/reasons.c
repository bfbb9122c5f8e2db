// SPDX-License-Identifier: GPL-2.0
/*
 * Each reason in plain words, and what to check.
 *
 * {name} is a fact of the failure (see describe.c); one that the kernel did not
 * give is printed as NAME. [text|other text] prints the first text if all its
 * facts are known, else the second, which may be left out.
 */
#include <strings.h>

#include "rdmacm.h"

static const struct reason reasons[] = {
	[RDMA_CM_R_BAD_STATE] = { "bad_state",
		"The program made a call that is not allowed while the id is [{state}|in that state].",
		"The order of the program's calls; \"rdmacm monitor\" shows the states that an id goes through. An id whose connection failed cannot be used again.",
	},
	[RDMA_CM_R_BAD_ADDRESS] = { "bad_address",
		"The address family or service ID is not supported, or source and destination differ in family.",
		"That both addresses are IPv4, both IPv6 or both AF_IB, and that an AF_IB service ID lies in the id's port space.",
	},
	[RDMA_CM_R_DATA_TOO_LONG] = { "data_too_long",
		"The private data does not fit in the message[, which holds {max} bytes].",
		"The program's private_data_len. On InfiniBand and RoCE a connect holds 56 bytes, an accept 196 and a reject 148.",
	},
	[RDMA_CM_R_NO_MEMORY] = { "no_memory",
		"The kernel could not allocate memory.",
		"memory.max and memory.events of the program's cgroup, and whether it leaks ids or leaves events unread: \"rdmacm ids\".",
	},
	[RDMA_CM_R_ID_LIMIT] = { "id_limit",
		"The user has as many ids, listeners or unread events as one user may[, {max}]. Or its container has twice that.",
		"\"rdmacm ids uid {uid}\" for a leak. If all are needed, raise the sysctl net.rdma_ucm.max_user_ids or max_user_listeners; the second also bounds the memory of iWARP backlogs.",
	},
	[RDMA_CM_R_MEMBERSHIP_LIMIT] = { "membership_limit",
		"The user has as many multicast memberships as one user may[, {max}].",
		"That the program leaves its groups. If all are needed, raise the sysctl net.rdma_ucm.max_user_memberships.",
	},

	[RDMA_CM_R_ADDR_NOT_LOCAL] = { "addr_not_local",
		"[{src}|The source address] is not an address of this network namespace.",
		"\"ip address\". A service that starts at boot may bind before its address is there: start it later, or bind the wildcard.",
	},
	[RDMA_CM_R_NO_SCOPE] = { "no_scope",
		"A link-local address has no scope, or its scope is no interface here.",
		"That the address is written as fe80::1%eth0, with an interface of this host, and that the program passes sin6_scope_id on.",
	},
	[RDMA_CM_R_PORT_IN_USE] = { "port_in_use",
		"[Port {sport}|The port] is already held[ by {other}][, pid {pid}].",
		"\"rdmacm ids port {sport}\". Stop the holder, pick another port, or set RDMA_OPTION_ID_REUSEADDR on both ids if neither listens.",
	},
	[RDMA_CM_R_PORT_PRIVILEGED] = { "port_privileged",
		"[Port {sport}|The port] is privileged, and the program lacks CAP_NET_BIND_SERVICE.",
		"Whether a port from 1024 up will do; else grant the capability.",
	},
	[RDMA_CM_R_PORTS_EXHAUSTED] = { "ports_exhausted",
		"No local port is free[ among the {size} of the range].",
		"\"rdmacm ids\" for a leak, and the sysctl net.ipv4.ip_local_port_range. Ids that resolve without binding first can share a port.",
	},
	[RDMA_CM_R_LISTEN_FAILED] = { "listen_failed",
		"[{device}|A device] refused to listen[ on port {sport}][: {status}].",
		"\"ss -tlnp sport = {sport}\": iWARP shares its ports with TCP. One device that refuses fails a wildcard listen, so bind an address.",
	},

	[RDMA_CM_R_NO_ROUTE] = { "no_route",
		"There is no route to [{dst}|the destination][ from {src}].",
		"\"ip route get {dst}\", and that the interface is up and in this network namespace.",
	},
	[RDMA_CM_R_NO_RDMA_DEVICE] = { "no_rdma_device",
		"[The address or route belongs to {netdev}, which has no RDMA device|No RDMA device can serve the address].",
		"\"rdma link\" for the interfaces that have one, and use an address on those. For software RDMA: \"rdma link add rxe0 type rxe netdev {netdev}\".",
	},
	[RDMA_CM_R_NO_GID] = { "no_gid",
		"[{device}|The RDMA device] serves [{netdev}|the interface], but has no GID for [{src}|this address] yet.",
		"\"ibv_devinfo -v -d {device}\". A GID appears shortly after its address, if the GID table has room; also compare its type with default_roce_mode in configfs.",
	},
	[RDMA_CM_R_DEVICE_RESTRICTED] = { "device_restricted",
		"The id is limited to [{other}|one device], which cannot serve this address.",
		"\"rdma link\" for the interface of that device, and that the interface has the source address and a route to the destination.",
	},
	[RDMA_CM_R_NEIGH_TIMEOUT] = { "neigh_timeout",
		"[{dst}|The destination], or the gateway to it, did not answer ARP or neighbour discovery[ on {netdev}][ in {ms} ms].",
		"\"ping {dst}\" and \"ip neigh show dev {netdev}\": is the peer up, and on the same link and VLAN?",
	},
	[RDMA_CM_R_MTU_TOO_SMALL] = { "mtu_too_small",
		"The MTU of [{netdev}|the interface][, {mtu},] leaves no room for the smallest RoCE packet.",
		"\"ip link show {netdev}\", and raise the MTU; 1500 carries RoCE packets of 1024 bytes.",
	},
	[RDMA_CM_R_PATH_QUERY] = { "path_query",
		"The subnet administrator gave no [path to {dst}|path or service record][: {status}].",
		"\"sminfo\" for a running subnet manager, \"ibstat\" for active ports at both ends, and that both are in the partition.",
	},
	[RDMA_CM_R_MULTICAST_JOIN] = { "multicast_join",
		"A multicast group could not be joined[ on {device}][: {status}].",
		"That the id is UD and bound to a device, and the group a multicast address. iWARP has no multicast, and InfiniBand needs the IPoIB broadcast group.",
	},

	[RDMA_CM_R_BAD_HEADER] = { "bad_header",
		"A request[ on {device}] was refused: its IP header is malformed, or names an impossible address.",
		"Whether the peer uses the RDMA CM at all. One that uses AF_IB or the IB CM directly must write the 36-byte header to reach an IP listener.",
	},
	[RDMA_CM_R_NO_LISTENER] = { "no_listener",
		"A request[ from {dst}] was refused: [port {sport}|the port] is open, but nothing listens on [{src}|that address].",
		"\"rdmacm ids state listen port {sport}\" for the address, family and device of the listener, and the namespace that it runs in.",
	},
	[RDMA_CM_R_WRONG_DEVICE] = { "wrong_device",
		"A request[ from {dst}] arrived on [{netdev}|one interface], but [{src}|its address] belongs to [{other}|another].",
		"Whether several interfaces share a subnet, so that the wrong one answers ARP. If so set net.ipv4.conf.all.arp_ignore=2 and arp_announce=2, and flush the peer's neighbours.",
	},
	[RDMA_CM_R_RETURN_ROUTE] = { "return_route",
		"A request[ from {dst}] arrived on [{netdev}|an interface], but [the way back leaves by {other}|no route back leaves by it].",
		"\"ip route get {dst} from {src}\". With several interfaces in one subnet, give each source address a table of its own with \"ip rule\".",
	},
	[RDMA_CM_R_LOOPBACK_ONLY] = { "loopback_only",
		"A request from [{dst}|another host] was refused: the listener[ on port {sport}] is bound to a loopback address, or the request named one.",
		"The server's configuration: bind the wildcard or a real address to take remote peers.",
	},
	[RDMA_CM_R_QP_TYPE_MISMATCH] = { "qp_type_mismatch",
		"A request[ from {dst}] was refused: it is for [{wanted}|a QP type], which the listener did not ask for.",
		"That both programs use one QP type; \"rdmacm ids state listen\" shows the listener's.",
	},
	[RDMA_CM_R_BACKLOG_OVERFLOW] = { "backlog_overflow",
		"A request[ from {dst}] was dropped: the listener's backlog[ of {backlog}] and its overflow queue are full.",
		"\"rdmacm ids state listen\": is the server reading its events? Raise its backlog, or the sysctls net.rdma_ucm.max_backlog and max_overflow.",
	},
	[RDMA_CM_R_LOCAL_REJECT] = { "local_reject",
		"The listening program refused a request[ from {dst}].",
		"That program's own log; for a kernel client, \"dmesg\".",
	},

	[RDMA_CM_R_QP_TYPE_UNSUPPORTED] = { "qp_type_unsupported",
		"[{device}|The device] cannot connect [{type} QPs|QPs of this type].",
		"Whether RC will do, which is all that iWARP has; else use an InfiniBand or RoCE device.",
	},
	[RDMA_CM_R_QP_SETUP] = { "qp_setup",
		"The QP could not be [moved to {qpstate}|set up][: {status}].",
		"The queue sizes, responder_resources and initiator_depth against the limits in \"ibv_devinfo -v -d {device}\", and that nothing else modifies the QP.",
	},
	[RDMA_CM_R_TRANSPORT_ERROR] = { "transport_error",
		"The transport[ of {device}] reported an error[: {status}].",
		"\"dmesg\" for the driver's message, the QP number and depths that the program passes, and on iWARP that the peer's port is not a plain TCP service.",
	},
	[RDMA_CM_R_QKEY_MISMATCH] = { "qkey_mismatch",
		"The two ends of a UD exchange disagree on the Q_Key.",
		"That both programs use one port space, and the same qkey if they set it.",
	},
	[RDMA_CM_R_PEER_NO_LISTENER] = { "peer_no_listener",
		"[{dst}|The peer] answered, but nothing listens there on [port {dport}|that port].",
		"\"rdmacm ids state listen\" on the peer. RDMA ports are apart from TCP's, so the service must have RDMA turned on.",
	},
	[RDMA_CM_R_PEER_REJECTED] = { "peer_rejected",
		"[{dst}|The peer] rejected the connection[ ({status})].",
		"\"rdmacm why\" and the server's log on the peer. Code 28 comes from its program, or from its connection manager, which then has a reason of its own.",
	},
	[RDMA_CM_R_PEER_TIMEOUT] = { "peer_timeout",
		"[{dst}|The peer] did not answer the handshake[ in {ms} ms].",
		"That the peer has an RDMA device on that address and reads its requests, and that no firewall drops UDP port 4791 (RoCE) or the TCP port (iWARP). The sysctl net.rdma_cm.connect_timeout_ms sets the wait.",
	},
	[RDMA_CM_R_PEER_LEFT] = { "peer_left",
		"[{dst}|The peer] had already left when this side answered or disconnected.",
		"Nothing, at the end of a connection. During set-up, whether the server answers more slowly than its clients will wait.",
	},
	[RDMA_CM_R_NEIGH_CHANGED] = { "neigh_changed",
		"The link-layer address of [{dst}|the peer] changed after the route was resolved.",
		"\"ip monitor neigh\" for a failover, or for two hosts with one address. The program must connect again.",
	},
	[RDMA_CM_R_DISCONNECT_TIMEOUT] = { "disconnect_timeout",
		"[{dst}|The peer] did not answer the disconnect; the connection is closed on this side.",
		"That the peer is up, and that its program answers DISCONNECTED with a disconnect or destroy.",
	},
	[RDMA_CM_R_LINK_DOWN] = { "link_down",
		"Keepalive closed the connection: [{netdev}|its link] was down for [{ms} ms|the keepalive time], or could send no probe.",
		"\"ip link\", \"rdma link\", the cable, the switch port, the address and the output firewall. To ride out longer flaps, raise the sysctl net.rdma_cm.keepalive_ms.",
	},
	[RDMA_CM_R_PEER_SILENT] = { "peer_silent",
		"Keepalive closed the connection: [{dst}|the peer] was silent for [{ms} ms|the keepalive time].",
		"\"ping {dst}\": has the peer crashed, or the path failed? To wait longer, raise the sysctl net.rdma_cm.keepalive_ms.",
	},
	[RDMA_CM_R_DEVICE_REMOVED] = { "device_removed",
		"[{device}|The RDMA device] was removed while the id used it.",
		"\"dmesg\" for a reset or an unloaded driver. The program must make a new id; a wildcard listener serves the device again by itself.",
	},
};

static_assert(ARRAY_SIZE(reasons) == __RDMA_CM_R_MAX, "a reason has no text");

const struct reason *reason_find(unsigned int number)
{
	static const struct reason unknown = {
		.text = "The kernel gave a reason that this rdmacm does not know.",
		.check = "That rdmacm is as new as the modules.",
	};

	return number < ARRAY_SIZE(reasons) && reasons[number].name ? &reasons[number] : &unknown;
}

const char *reason_name(unsigned int number)
{
	if (number == RDMA_CM_R_NONE)
		return "none";
	return reason_find(number)->name ?: format("%u", number);
}

unsigned int reason_parse(const char *name)
{
	for (unsigned int number = RDMA_CM_R_NONE + 1; number < __RDMA_CM_R_MAX; number++)
		if (!strcasecmp(name, reason_name(number)))
			return number;
	errx(EXIT_USAGE, "unknown reason \"%s\"; \"rdmacm explain\" lists them", escape(name));
}

// SPDX-License-Identifier: GPL-2.0
/*
 * Each reason in plain words, and what to check.
 *
 * {name} is a fact of the failure (see describe.c); one that the kernel did not
 * give is printed as NAME. [text|other text] prints the first text if all its
 * facts are known, else the second, which may be left out.
 *
 * A text here must be true whenever the kernel gives its reason. What is true
 * only for one status or value goes in reasons_detail.c or reject.c.
 */
#include "rdmacm.h"

static const struct reason reasons[] = {
	[RDMA_CM_R_BAD_STATE] = {
		"The program made a call that is not allowed while the id is [{state}|in that state].",
		"The order of the program's calls; \"rdmacm monitor\" shows the states that an id goes through. An id whose connection failed cannot be used again.",
	},
	[RDMA_CM_R_BAD_ADDRESS] = {
		"The address family or service ID is not supported, or source and destination differ in family.",
		"That both addresses are IPv4, both IPv6 or both AF_IB, and that an AF_IB service ID lies in the id's port space.",
	},
	[RDMA_CM_R_DATA_TOO_LONG] = {
		"The private data does not fit in the message[, which holds {max} bytes].",
		"The program's private_data_len. On InfiniBand and RoCE a connect holds 56 bytes, an accept 196 and a reject 148.",
	},
	[RDMA_CM_R_NO_MEMORY] = {
		"The kernel could not allocate memory.",
		"memory.max and memory.events of the program's cgroup, and whether it leaks ids or leaves events unread: \"rdmacm ids\".",
	},
	[RDMA_CM_R_ID_LIMIT] = {
		"The user has as many ids, listeners or unread events as one user may[, {max}]. The users of a container also share a limit of twice that.",
		"\"rdmacm ids uid {uid}\" for a leak. If all are needed, raise the sysctl net.rdma_ucm.max_user_ids or max_user_listeners; the second also bounds the memory of iWARP backlogs.",
	},
	[RDMA_CM_R_MEMBERSHIP_LIMIT] = {
		"The user has as many multicast memberships as one user may[, {max}].",
		"That the program leaves its groups. If all are needed, raise the sysctl net.rdma_ucm.max_user_memberships.",
	},

	[RDMA_CM_R_ADDR_NOT_LOCAL] = {
		"[{src}|The source address] is not an address of this network namespace.",
		"\"ip address\". A service that starts at boot may bind before its address is there: start it later, bind the wildcard, or give it a rule with \"persist on\".",
	},
	[RDMA_CM_R_NO_SCOPE] = {
		"A link-local address has no scope, or its scope is no interface here.",
		"That the address is written as fe80::1%eth0, with an interface of this host, and that the program passes sin6_scope_id on.",
	},
	[RDMA_CM_R_PORT_IN_USE] = {
		"[Port {sport}|The port] is already held[ by {other}][, pid {pid}].",
		"\"rdmacm ids port {sport}\". Stop the holder, pick another port, or set RDMA_OPTION_ID_REUSEADDR on both ids if neither listens.",
	},
	[RDMA_CM_R_PORT_PRIVILEGED] = {
		"[Port {sport}|The port] is privileged, and the program lacks CAP_NET_BIND_SERVICE.",
		"Whether a port from 1024 up will do; else grant the capability.",
	},
	[RDMA_CM_R_PORTS_EXHAUSTED] = {
		"No local port is free[ among the {size} of the range].",
		"\"rdmacm ids\" for a leak, and the sysctl net.ipv4.ip_local_port_range. Ids that resolve without binding first can share a port.",
	},
	[RDMA_CM_R_LISTEN_FAILED] = {
		"[{device}|A device] refused to listen[ on port {sport}][: {status}].",
		"\"ss -tlnp sport = {sport}\": iWARP shares its ports with TCP. One device that refuses fails a wildcard listen, so bind an address.",
	},

	[RDMA_CM_R_NO_ROUTE] = {
		"There is no route to [{dst}|the destination][ from {src}].",
		"\"ip route get {dst}\" on this host, and that the interface is up and in this network namespace.",
	},
	[RDMA_CM_R_NO_RDMA_DEVICE] = {
		"[The address or route belongs to {netdev}, which has no RDMA device|No RDMA device can serve the address].",
		"\"rdma link\" for the interfaces that have one, and use an address on those. For software RDMA: \"rdma link add rxe_{netdev} type rxe netdev {netdev}\".",
	},
	[RDMA_CM_R_NO_GID] = {
		"[{device}|The RDMA device] serves [{netdev}|the interface], but has no GID for [{src}|this address].",
		"\"ibv_devinfo -v -d {device}\". A GID appears shortly after its address, if the GID table has room; also compare its type with default_roce_mode in configfs.",
	},
	[RDMA_CM_R_DEVICE_RESTRICTED] = {
		"The id is limited to [{other}|one device], which cannot serve this address.",
		"\"rdma link\" for the interface of that device, and that the interface has the source address and a route to the destination.",
	},
	[RDMA_CM_R_NEIGH_TIMEOUT] = {
		"[{dst}|The destination], or the gateway to it, did not answer ARP or neighbour discovery[ on {netdev}][ in {ms} ms].",
		"\"ping {dst}\" and \"ip neigh show dev {netdev}\": is the peer up, and on the same link and VLAN?",
	},
	[RDMA_CM_R_MTU_TOO_SMALL] = {
		"The MTU of [{netdev}|the interface][, {mtu},] leaves no room for the smallest RoCE packet.",
		"\"ip link show {netdev}\", and raise the MTU; 1500 carries RoCE packets of 1024 bytes.",
	},
	[RDMA_CM_R_PATH_QUERY] = {
		"The subnet administrator gave no [path to {dst}|path or service record][: {status}].",
		"\"sminfo\" for a running subnet manager, \"ibstat\" for active ports at both ends, and that both are in the partition.",
	},
	[RDMA_CM_R_MULTICAST_JOIN] = {
		"A multicast group could not be joined[ on {device}][: {status}].",
		"That the id is UD and bound to a device, and the group a multicast address. iWARP has no multicast, and InfiniBand needs the IPoIB broadcast group.",
	},

	[RDMA_CM_R_BAD_HEADER] = {
		"A request[ on {device}] was refused: its IP header is malformed, or names an impossible address.",
		"Whether the peer uses the RDMA CM at all. One that uses AF_IB or the IB CM directly must write the 36-byte header to reach an IP listener.",
	},
	[RDMA_CM_R_NO_LISTENER] = {
		"A request[ from {dst}] was refused: [port {sport}|the port] is open, but nothing listens on [{src}|that address].",
		"\"rdmacm ids state listen port {sport}\" for the address, family and device of the listener, and the namespace that it runs in.",
	},
	[RDMA_CM_R_WRONG_DEVICE] = {
		"A request[ from {dst}] arrived on [{netdev}|one interface], but [{src}|its address] belongs to [{other}|another].",
		"Whether several interfaces share a subnet, so that the wrong one answers ARP. If so set net.ipv4.conf.all.arp_ignore=2 and arp_announce=2, and flush the peer's neighbours.",
	},
	[RDMA_CM_R_RETURN_ROUTE] = {
		"A request[ from {dst}] arrived on [{netdev}|an interface], but [the way back leaves by {other}|no route back leaves by it].",
		"\"ip route get {dst} from {src}\". With several interfaces in one subnet, give each source address a table of its own with \"ip rule\".",
	},
	[RDMA_CM_R_LOOPBACK_ONLY] = {
		"A request from [{dst}|another host] was refused: the listener[ on port {sport}] is bound to a loopback address, or the request named one.",
		"The server's configuration: bind the wildcard or a real address to take remote peers.",
	},
	[RDMA_CM_R_QP_TYPE_MISMATCH] = {
		"A request[ from {dst}] was refused: it is for [{wanted}|a QP type], which the listener did not ask for.",
		"That both programs use one QP type; \"rdmacm ids state listen\" shows the listener's.",
	},
	[RDMA_CM_R_BACKLOG_OVERFLOW] = {
		"A request[ from {dst}] was dropped: the listener's backlog[ of {backlog}] and its overflow queue are full.",
		"\"rdmacm ids state listen\": is the server reading its events? Raise its backlog, or the sysctls net.rdma_ucm.max_backlog and max_overflow.",
	},
	[RDMA_CM_R_LOCAL_REJECT] = {
		"The program on this host refused a request[ from {dst}], or closed it unanswered.",
		"That program's own log; for a kernel client, \"dmesg\".",
	},

	[RDMA_CM_R_QP_TYPE_UNSUPPORTED] = {
		"[{device}|The device] cannot connect [{type} QPs|QPs of this type].",
		"Whether RC will do, which is all that iWARP has; else use an InfiniBand or RoCE device.",
	},
	[RDMA_CM_R_QP_SETUP] = {
		"The QP could not be [moved to {qpstate}|set up][: {status}].",
		"The queue sizes, responder_resources and initiator_depth against the limits in \"ibv_devinfo -v -d {device}\", and that nothing else modifies the QP.",
	},
	[RDMA_CM_R_TRANSPORT_ERROR] = {
		"The transport[ of {device}] reported an error[: {status}].",
		"\"dmesg\" for a message from the driver, and the QP number and depths that the program passes.",
	},
	[RDMA_CM_R_QKEY_MISMATCH] = {
		"The two ends of a UD exchange disagree on the Q_Key.",
		"That both programs use one port space, and the same qkey if they set it.",
	},
	[RDMA_CM_R_PEER_NO_LISTENER] = {
		"The request was refused[ by {dst}]: nothing listens there on [port {dport}|that port][ ({status})].",
		"\"rdmacm ids state listen\" on the peer, for the port, the address and the device. The service must have RDMA turned on: a TCP listener is not enough. On iWARP, a firewall that rejects the TCP port looks the same.",
	},
	[RDMA_CM_R_PEER_REJECTED] = {
		"[{dst}|The peer] rejected the connection[ ({status})].",
		"\"rdmacm why\" and the program's log on the peer.",
	},
	[RDMA_CM_R_PEER_TIMEOUT] = {
		"No answer to the handshake came from [{dst}|the peer][ in {ms} ms].",
		"\"rdmacm why\" on the peer, in case its answers are lost. That it is up, has a working RDMA device on that address and reads its requests; a probe from there tests its device. That no firewall on either host or between them drops UDP port 4791 (RoCE) or the TCP port (iWARP).",
	},
	[RDMA_CM_R_PEER_LEFT] = {
		"[{dst}|The peer] had already left when this side answered or disconnected[ ({status})].",
		"\"rdmacm why\" on the peer. During set-up, the peer exited or its timeout passed: does this side answer more slowly than the peer will wait? At the end of a connection this is harmless.",
	},
	[RDMA_CM_R_NEIGH_CHANGED] = {
		"The link-layer address of [{dst}|the peer] changed after the route was resolved.",
		"\"ip monitor neigh\" for a failover, or for two hosts with one address. The program must connect again.",
	},
	[RDMA_CM_R_DISCONNECT_TIMEOUT] = {
		"This side closed the connection, and no answer came from [{dst}|the peer][ in {ms} ms].",
		"\"ping {dst}\": the peer may have crashed, or the path failed, some time before. If it is up, that its program answers DISCONNECTED with a disconnect or destroy. The sysctl net.rdma_cm.keepalive_ms finds a dead peer sooner. A server must listen again for a new value to apply.",
	},
	[RDMA_CM_R_LINK_DOWN] = {
		"The link of [{netdev}|the RDMA port] on this host was down, or could not send[; the id gave up after {ms} ms].",
		"\"ip link\", \"rdma link\", the cable, the switch port and the output firewall of this host.",
	},
	[RDMA_CM_R_PEER_SILENT] = {
		"Keepalive closed the connection: nothing came from [{dst}|the peer] for [{ms} ms|the keepalive time].",
		"\"ping {dst}\": has the peer crashed, has the path failed, or does a firewall drop RDMA traffic? To wait longer, raise the keepalive time in the rule or the sysctl net.rdma_cm.keepalive_ms. A server must listen again for a new value to apply.",
	},
	[RDMA_CM_R_DEVICE_REMOVED] = {
		"[{device}|The RDMA device] was removed while the id used it.",
		"\"dmesg\" for a reset or an unloaded driver, and whether someone ran \"rdma link delete\". The program must make a new id; a wildcard or persistent listener serves the device again by itself.",
	},

	[RDMA_CM_R_ADDR_REMOVED] = {
		"[{src}|The local address] was removed from [{netdev}|its interface] on this host while the id used it.",
		"\"ip address\", and the log of the network manager or DHCP client. The program must connect again: a RoCE connection may stay dead when the address returns. The sysctl net.rdma_cm.keepalive_ms ends such connections. A server must listen again for a new value to apply.",
	},
	[RDMA_CM_R_QP1_ERROR] = {
		"[{device}|The RDMA device] on this host cannot send or receive connection messages: its QP1 is in the error state.",
		"\"rdma resource show qp type GSI\" for state ERR. rxe gets there by sending while its link is down, or when this host's output firewall drops UDP port 4791. It does not recover: mend that cause, then \"rdma link delete {device}\" and \"rdma link add {device} type rxe netdev {netdev}\". For an adapter, reload its driver. Either ends the connections of that device.",
	},
	[RDMA_CM_R_CREDENTIALS_CHANGED] = {
		"The kernel refused the program's call, because its credentials are not those with which it opened the RDMA CM device. That happens after setuid() or fork().",
		"That the program drops its privileges and goes into the background before it creates its event channel. Or start it as its final user and in the foreground.",
	},
	[RDMA_CM_R_DEVICE_HIDDEN] = {
		"[{netdev}|The interface] has an RDMA device, but exclusive netns mode keeps that device in another network namespace.",
		"\"rdma system\" and \"rdma link\" on the host. Move an adapter with \"rdma dev set DEVICE netns NAME\". On Linux 6.12, rxe and siw cannot be moved: they need \"rdma system set netns shared\", before any container starts.",
	},
	[RDMA_CM_R_KILLED] = {
		"An administrator of this host ended the connection[ with {dst}].",
		"Who ran \"rdmacm kill\"; \"rdmacm closed\" lists what else it ended. The program may connect again.",
	},
	[RDMA_CM_R_QP_ERROR] = {
		"The QP was already in the error state when the program on this host closed its connection[ with {dst}].",
		"The program's log, or \"dmesg\" for a kernel client, for the first failed completion. Exceeded retries mean that the peer or the path stopped answering. A program may also put its QP in that state itself.",
	},

	[RDMA_CM_R_STALE_CONNECTION] = {
		"The handshake[ with {dst}] was refused as stale (code 10): one side still had an older connection with the same QP number of the other.",
		"Whether either host has rebooted or reloaded its driver, or a program uses one QP for two connections. The refusal ends the older connection, so connecting again clears it. The sysctl net.rdma_cm.keepalive_ms ends dead connections sooner. A server must listen again for a new value to apply.",
	},
	[RDMA_CM_R_REPLIES_LOST] = {
		"This host accepted a request[ from {dst}], but the client kept repeating it or gave up[ {ms} ms later], as if no reply had reached it.",
		"The way back: \"ip route get {dst} from {src}\", \"ip neigh\", and that no firewall on either host or between them drops UDP port 4791 towards the client.",
	},
	[RDMA_CM_R_MTU_MISMATCH] = {
		"The client asked for a path MTU [of {mtu} bytes|that is too large], but the server's port takes [only {limit}|less].",
		"\"ip link\" and active_mtu in \"ibv_devinfo\" on both hosts, and give both the same MTU. With the sysctl net.rdma_cm.strict_mtu the server refuses such a request, and a client that runs rdma-cm-ng dials again with the smaller MTU.",
	},
	[RDMA_CM_R_PEER_RESTARTED] = {
		"[{dst}|The peer] answers, but no longer knows the connection: it has rebooted, or reloaded its RDMA modules.",
		"\"uptime\" and the kernel log on the peer. The program must connect again.",
	},
	[RDMA_CM_R_PEER_ABORTED] = {
		"[{dst}|The peer] ended the connection, and not at its program's request.",
		"\"rdmacm closed\" and \"rdmacm why\" on the peer.",
	},

	[RDMA_CM_R_PORT_CLOSED] = {
		"A request[ from {dst}] was refused: nothing listens on [port {sport}|its port][ on {device}].",
		"\"rdmacm ids state listen\": is the service running, with RDMA turned on, and bound to an address of this device? Else the client has the wrong address or port.",
	},
	[RDMA_CM_R_BAD_PATH] = {
		"A request[ from {dst}] was refused, because this host cannot use the path that it names[ ({status})].",
		"\"ibv_devinfo -v -d {device}\" for the GID that the client asked for, and that both hosts use one RoCE version or partition. RoCE has no alternate paths.",
	},
	[RDMA_CM_R_REQUEST_FLOOD] = {
		"A request[ from {dst}] was dropped: [{device}|the device] holds as many unfinished handshakes as it may, in all or for this sender.",
		"\"rdmacm peers\" for who sends them, and \"rdmacm ids state listen\" for a server that does not read its events. Clients repeat a dropped request. If the load is real, raise /sys/module/ib_cm/parameters/max_requests.",
	},
	[RDMA_CM_R_CANNOT_REPLY] = {
		"A request[ from {dst}] arrived[ on {device}], but was dropped: this host found no route or neighbour for the reply.",
		"\"ip route get {dst} from {src}\" and \"ip neigh\" on this host. The client sees only a timeout.",
	},
};

static_assert(ARRAY_SIZE(reasons) == __RDMA_CM_R_MAX, "a reason has no text");

const struct reason *reason_find(unsigned int number)
{
	static const struct reason unknown = {
		.text = "The kernel gave a reason that this rdmacm does not know.",
		.check = "That rdmacm is as new as the modules.",
	};

	return number < ARRAY_SIZE(reasons) && reasons[number].text ? &reasons[number] : &unknown;
}

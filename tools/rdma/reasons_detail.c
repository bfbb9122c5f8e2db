// SPDX-License-Identifier: GPL-2.0
/* Texts that replace those of reasons.c when a failure has a certain fact. */
#include "reasons.h"

#define REJECT_INVALID_MTU	26

/* The first row whose attribute has its value wins. NULL keeps the general text. */
static const struct detail {
	enum rdma_cm_reason reason;
	enum rdma_cm_genl_attr attr;
	uint32_t value;
	const char *text;
	const char *check;
} details[] = {
	{ RDMA_CM_R_NO_RDMA_DEVICE, RDMA_CM_A_VALUE, 1, NULL,
		"\"rdma link\". This is not the host's network namespace, and on Linux 6.12 rxe works only there. Give the container an interface of an RDMA adapter, or the host's network. Or, if the peer speaks iWARP, have the host's root run \"rdma link add siw_{netdev} type siw netdev {netdev}\" in this namespace; that needs the shared netns mode.",
	},
	{ RDMA_CM_R_LINK_DOWN, RDMA_CM_A_HOW, RDMA_CM_E_KEEPALIVE,
		"Keepalive closed the connection: on this host, [{netdev}|its link] was down for [{ms} ms|the keepalive time], or could send no probe.",
		"\"ip link\", \"rdma link\", the cable, the switch port and the output firewall of this host. To ride out longer flaps, raise the keepalive time in the rule or the sysctl net.rdma_cm.keepalive_ms. A server must listen again for a new value to apply.",
	},
	{ RDMA_CM_R_ADDR_REMOVED, RDMA_CM_A_VALUE, 1,
		"[{netdev}|The interface][, which had {src},] was deleted or left this network namespace while the id used it.",
		"\"ip link\" and \"dmesg\" on this host, and the log of the network manager or container runtime. The program must connect again.",
	},
	{ RDMA_CM_R_ADDR_REMOVED, RDMA_CM_A_VALUE, 2,
		"The MAC address of [{netdev}|the interface] changed while the id used it, which renews all its RoCE addresses.",
		"The log of the network manager. The program must connect again. The sysctl net.rdma_cm.keepalive_ms ends such connections.",
	},
	{ RDMA_CM_R_STALE_CONNECTION, RDMA_CM_A_HOW, RDMA_CM_E_STALE,
		"The connection was ended as stale: [{dst}|the peer] offered the same QP number for a new one.",
		"Whether the peer has rebooted or reloaded its driver, in which case this connection was already dead. Else its program uses one QP for two connections.",
	},
	{ RDMA_CM_R_MTU_MISMATCH, RDMA_CM_A_STATUS, 0,
		"[{dst}|The client] asked for a path MTU [of {mtu} bytes|that is too large], but this host's port takes [only {limit}|less]. The request was not refused for that: small messages will work, and larger ones may hang.",
	},
	{ RDMA_CM_R_MTU_MISMATCH, RDMA_CM_A_STATUS, REJECT_INVALID_MTU,
		"The server refused the request (code 26): the client asked for a path MTU [of {mtu} bytes|that is too large], and the server's port takes [only {limit}|less].",
		"\"ip link\" and active_mtu in \"ibv_devinfo\" on both hosts, and give both the same MTU. A client that runs rdma-cm-ng dials again with the smaller MTU where it can; \"rdmacm ids -d\" shows what it got.",
	},
};

static const struct detail *find_detail(unsigned int number, const struct record *rec)
{
	for (const struct detail *row = details; row < details + ARRAY_SIZE(details); row++)
		if (row->reason == number && record_number(rec, row->attr) == row->value)
			return row;
	return NULL;
}

/* @rec is empty for "rdmacm explain", which gets the general texts. */
struct reason reason_for(unsigned int number, const struct record *rec)
{
	const struct detail *detail = rec->len ? find_detail(number, rec) : NULL;
	struct reason reason = *reason_find(number);
	const char *check = detail ? detail->check : status_advice(number, rec);

	if (detail && detail->text)
		reason.text = detail->text;
	if (check)
		reason.check = check;
	return reason;
}

// SPDX-License-Identifier: GPL-2.0
/*
 * The status of a refused handshake: an IB CM reject code, the status of a SIDR
 * reply if the id is UD, or on iWARP a negative errno. Advice is a text as in
 * reasons.c, for the side that was refused.
 */
#include <errno.h>
#include <string.h>
#include <infiniband/verbs.h>

#include "reasons.h"

struct status {
	const char *meaning;
	const char *check;
};

static const char check_load[] = {
	"The peer's free memory, and its number of QPs against max_qp in \"ibv_devinfo -v\". Try again when it is less busy.",
};

static const char check_datagram[] = {
	"What the peer is: this code belongs to reliable datagram service, which Linux never asks for.",
};

static const char check_ids[] = {
	"\"rdmacm why\" on the peer. The two sides disagree on which handshake this is, as after a timeout or a restart; connect again.",
};

static const char check_address[] = {
	"\"ibv_devinfo -v\" on the peer: does its port still have the address that was resolved, with the same RoCE version or partition? Resolve the address again.",
};

static const char check_class[] = {
	"The TOS that the program or \"rdmacm rule show\" sets, against the service levels and traffic classes that the peer allows.",
};

static const char check_path[] = {
	"The path that the program set or the subnet manager gave, against what the peer's port supports.",
};

static const char check_alternate[] = {
	"The second path that the program set, or connect without one. RoCE has no alternate paths.",
};

static const char check_redirect[] = {
	"The peer's configuration, for the address that it wants clients to use. The RDMA CM does not follow a redirection.",
};

static const char check_version[] = {
	"The peer's RDMA software or firmware: it does not speak the version of the protocol that Linux does.",
};

static const char check_program[] = {
	"\"rdmacm why\" and the program's log on the peer. The refusal comes from its program, or from its connection manager, which then has a reason of its own.",
};

static const struct status reject_codes[] = {
	[1] = { "it has no QP to spare", check_load },
	[2] = { "it has no end-to-end context to spare", check_datagram },
	[3] = { "it is short of resources", check_load },
	[4] = { "it stopped waiting", check_ids },
	[5] = { "it does not support such a request",
		"That both programs use the same QP type and options, and the peer's log.",
	},
	[6] = { "it does not know this handshake", check_ids },
	[7] = { "the message does not fit its state of the handshake", check_ids },
	[8] = { "no such service", "\"rdmacm ids state listen\" on the peer." },
	[9] = { "it does not serve this QP type", "That both programs use one QP type." },
	[10] = { "an older connection has the same QP number",
		 "Whether this host has rebooted or reloaded its driver. Connect again.",
	},
	[11] = { "it has no such reliable datagram channel", check_datagram },
	[12] = { "the path's GID is not accepted", check_address },
	[13] = { "the path's LID is not accepted", check_address },
	[14] = { "the path's service level is not accepted", check_class },
	[15] = { "the path's traffic class is not accepted", check_class },
	[16] = { "the path's hop limit is not accepted", check_path },
	[17] = { "the path's rate is not accepted", check_path },
	[18] = { "the alternate path's GID is not accepted", check_alternate },
	[19] = { "the alternate path's LID is not accepted", check_alternate },
	[20] = { "the alternate path's service level is not accepted", check_alternate },
	[21] = { "the alternate path's traffic class is not accepted", check_alternate },
	[22] = { "the alternate path's hop limit is not accepted", check_alternate },
	[23] = { "the alternate path's rate is not accepted", check_alternate },
	[24] = { "its connection manager is at another address", check_redirect },
	[25] = { "the service is on another port of the fabric", check_redirect },
	[26] = { "the path's MTU is not accepted",
		 "active_mtu in \"ibv_devinfo\" on both hosts, and give both the same MTU.",
	},
	[27] = { "it cannot serve that many RDMA reads at once",
		 "initiator_depth and responder_resources in both programs, against max_qp_rd_atom in \"ibv_devinfo -v\".",
	},
	[28] = { "a refusal by the program or the RDMA CM", check_program },
	[29] = { "the RNR retry count is not accepted",
		 "The rnr_retry_count that the program passes.",
	},
	[30] = { "another handshake has this one's number", check_ids },
	[31] = { "the protocol version is not accepted", check_version },
	[32] = { "the path's flow label is not accepted", check_path },
	[33] = { "the alternate path's flow label is not accepted", check_alternate },
	[35] = { "it lacks a vendor's option that was asked for",
		 "The enhanced connection establishment (ECE) options that the program sets, and the firmware of both adapters.",
	},
};

static const struct status sidr_statuses[] = {
	[1] = { "no such UD service", "\"rdmacm ids state listen\" on the peer." },
	[2] = { "the UD service refused", check_program },
	[3] = { "the UD service has no QP to spare", check_load },
	[4] = { "the UD service is at another address", check_redirect },
	[5] = { "the protocol version is not accepted", check_version },
};

/* Other transports give some of these too, so each advice says what it is for. */
static const struct errno_advice {
	enum rdma_cm_reason reason;
	int err;
	const char *check;
} errnos[] = {
	{ RDMA_CM_R_PEER_REJECTED, ECONNREFUSED,
		"\"rdmacm why\" and the program's log on the peer. On iWARP this is a refusal by its program or its connection manager; some adapters also report a closed port so.",
	},
	{ RDMA_CM_R_PEER_REJECTED, ECONNRESET,
		"\"rdmacm why\" and the program's log on the peer. On iWARP this is how siw reports any refusal. Or the TCP connection was closed during the handshake: the listener exited, its backlog was full, or the port belongs to a plain TCP service.",
	},
	{ RDMA_CM_R_PEER_TIMEOUT, EHOSTUNREACH,
		"\"ping {dst}\" and \"ip neigh\". The TCP connection of iWARP could not be made: the peer or a gateway did not answer ARP, or a router or firewall reported it unreachable.",
	},
	{ RDMA_CM_R_TRANSPORT_ERROR, EINVAL,
		"The QP number and depths that the program passes, and \"dmesg\". On iWARP this is also a malformed handshake: is the peer's port a plain TCP service?",
	},
	{ RDMA_CM_R_TRANSPORT_ERROR, EPROTO,
		"On iWARP, that the peer's port is not a plain TCP service, and that both drivers agree on the MPA revision, markers and CRC.",
	},
	{ RDMA_CM_R_TRANSPORT_ERROR, ENETUNREACH,
		"\"ip route get {dst} from {src}\": the route has gone since the address was resolved, or a router has none.",
	},
	{ RDMA_CM_R_TRANSPORT_ERROR, EADDRINUSE,
		"\"ss -tanp sport = {sport}\": iWARP shares its ports with TCP, where this one is taken.",
	},
	{ RDMA_CM_R_TRANSPORT_ERROR, EADDRNOTAVAIL,
		"\"ip address\" for the source address. On iWARP, also \"ss -tan sport = {sport}\" for a TCP connection with the same addresses and ports.",
	},
	{ RDMA_CM_R_TRANSPORT_ERROR, ENOMEM,
		"This host's free memory, and the depths that the program asks for against the limits in \"ibv_devinfo -v -d {device}\".",
	},
};

static const struct status *find_code(const struct record *rec, int32_t code)
{
	bool sidr = record_number(rec, RDMA_CM_A_QP_TYPE) == IBV_QPT_UD;
	const struct status *table = sidr ? sidr_statuses : reject_codes;
	int32_t count = sidr ? ARRAY_SIZE(sidr_statuses) : ARRAY_SIZE(reject_codes);

	return code > 0 && code < count && table[code].meaning ? &table[code] : NULL;
}

const char *status_text(const struct record *rec)
{
	int32_t status = record_number(rec, RDMA_CM_A_STATUS);
	const struct status *code = find_code(rec, status);

	if (status < 0)
		return strerror(-status);
	if (code)
		return format("code %d: %s", status, code->meaning);
	return status ? format("code %d", status) : NULL;
}

/* Returns NULL if the status adds nothing to the advice of @reason. */
const char *status_advice(unsigned int reason, const struct record *rec)
{
	int32_t status = record_number(rec, RDMA_CM_A_STATUS);
	const struct status *code = find_code(rec, status);

	if (code && reason == RDMA_CM_R_PEER_REJECTED)
		return code->check;
	for (size_t i = 0; i < ARRAY_SIZE(errnos); i++)
		if (errnos[i].reason == reason && -errnos[i].err == status)
			return errnos[i].check;
	return NULL;
}

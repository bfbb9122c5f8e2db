// SPDX-License-Identifier: GPL-2.0
/* Turns a step into a write() to the device node. */
#include <endian.h>
#include <errno.h>
#include <infiniband/sa.h>
#include <string.h>

#include "sequence.h"

#define CMD(name, type)	.cmd = RDMA_USER_CM_CMD_##name, .in = sizeof(struct rdma_ucm_##type)
#define LONG_TIMEOUT_MS	600000

const struct op_info ops[OPS] = {
	[OP_CREATE] = { "create", { "ps", "qp_type", "file" }, CMD(CREATE_ID, create_id), 4 },
	[OP_DESTROY] = { "destroy", CMD(DESTROY_ID, destroy_id), 4 },
	[OP_BIND] = { "bind", CMD(BIND, bind) },
	[OP_BIND_IP] = { "bind_ip", CMD(BIND_IP, bind_ip) },
	[OP_RESOLVE_ADDR] = { "resolve_addr", CMD(RESOLVE_ADDR, resolve_addr) },
	[OP_RESOLVE_IP] = { "resolve_ip", CMD(RESOLVE_IP, resolve_ip) },
	[OP_RESOLVE_ROUTE] = { "resolve_route", { "ms" }, CMD(RESOLVE_ROUTE, resolve_route) },
	[OP_LISTEN] = { "listen", { "backlog" }, CMD(LISTEN, listen) },
	[OP_CONNECT] = { "connect", { "len", "params", "qkey" }, CMD(CONNECT, connect) },
	[OP_ACCEPT] = { "accept", { "len", "params", "qkey" }, CMD(ACCEPT, accept) },
	[OP_ESTABLISH] = { "establish", CMD(ACCEPT, accept) },
	[OP_REJECT] = { "reject", { "len", "reason" }, CMD(REJECT, reject) },
	[OP_DISCONNECT] = { "disconnect", CMD(DISCONNECT, disconnect) },
	[OP_NOTIFY] = { "notify", { "event" }, CMD(NOTIFY, notify) },
	[OP_QP_ATTR] = { "init_qp_attr", { "state" }, CMD(INIT_QP_ATTR, init_qp_attr), 144 },
	[OP_OPTION] = { "set_option", { "name", "value", "len" }, CMD(SET_OPTION, set_option) },
	[OP_SET_PATH] = { "set_path", { "flags" }, CMD(SET_OPTION, set_option) },
	[OP_JOIN] = { "join", { "flags" }, CMD(JOIN_MCAST, join_mcast), 4 },
	[OP_JOIN_IP] = { "join_ip", CMD(JOIN_IP_MCAST, join_ip_mcast), 4 },
	[OP_LEAVE] = { "leave", { "membership" }, CMD(LEAVE_MCAST, destroy_id), 4 },
	[OP_MIGRATE] = { "migrate", { "file" }, CMD(MIGRATE_ID, migrate_id), 4 },
	[OP_QUERY] = { "query", { "option" }, CMD(QUERY, query), 280 },
	[OP_QUERY_ROUTE] = { "query_route", CMD(QUERY_ROUTE, query), 208 },
	[OP_GET_OPTION] = { "get_option", CMD(GET_OPTION, set_option) },
	[OP_CLOSE] = { "close", { "file" } },
	[OP_REPLUG] = { "replug_ibsim1" },
	[OP_SA_HOLD] = { "sa_hold", { "on" } },
	[OP_SA_FAIL] = { "sa_fail", { "on" } },
};

struct command {
	union {
		struct rdma_ucm_create_id create;
		struct rdma_ucm_bind bind;
		struct rdma_ucm_bind_ip bind_ip;
		struct rdma_ucm_resolve_addr resolve;
		struct rdma_ucm_resolve_ip resolve_ip;
		struct rdma_ucm_connect connect;
		struct rdma_ucm_accept accept;
		struct rdma_ucm_reject reject;
		struct rdma_ucm_set_option option;
		struct rdma_ucm_join_mcast join;
		struct rdma_ucm_join_ip_mcast join_ip;
		/* These two layouts each serve several commands. */
		struct rdma_ucm_listen plain;
		struct rdma_ucm_query query;
		__u8 bytes[512];
	};
	union {
		__u32 number;
		struct ib_path_rec_data path;
	} option_value;
	union {
		__u32 number;
		__u64 bytes[80];
	} response;
};

static void fill_param(struct rdma_ucm_conn_param *param, struct rdma_ucm_ece *ece,
		       const struct step *step)
{
	const __u32 bits = step->arg[1];

	*param = ucma_param(0, NULL, 0);
	param->private_data_len = step->arg[0];
	/* One of these patterns looks like an IP header to an AF_IB listener. */
	fill_pattern(param->private_data, step->arg[0], step->arg[0] % 7);
	param->qkey = step->arg[2];
	if (!bits)
		return;
	param->responder_resources = bits & 15;
	param->initiator_depth = bits >> 4 & 15;
	param->retry_count = bits >> 8 & 15;
	param->rnr_retry_count = bits >> 12 & 15;
	param->flow_control = bits >> 16 & 1;
	param->srq = bits >> 17 & 1;
	ece->vendor_id = bits >> 18 & 7;
	ece->attr_mod = bits >> 21;
}

/* A path between the id's own two GIDs, as ibacm would supply it. */
static void fill_path(struct ib_path_rec_data *data, struct cm_id id)
{
	struct ibv_path_record *path = (void *)data->path_rec;
	struct rdma_ucm_query_addr_resp resp = {};
	const struct sockaddr_ib *src = (void *)&resp.src_addr, *dst = (void *)&resp.dst_addr;

	ucma_query(id, RDMA_USER_CM_QUERY_GID, &resp, sizeof(resp));
	memcpy(&path->sgid, &src->sib_addr, sizeof(path->sgid));
	memcpy(&path->dgid, &dst->sib_addr, sizeof(path->dgid));
	path->slid = htobe16(IBSIM_LID(path->sgid.raw[13] - 1, path->sgid.raw[15]));
	path->dlid = htobe16(IBSIM_LID(path->dgid.raw[13] - 1, path->dgid.raw[15]));
	path->pkey = 0xffff;
	path->reversible_numpath = IBV_PATH_RECORD_REVERSIBLE;
	path->qosclass_sl = htobe16(3);
	path->mtu = IBV_MTU_1024;
	path->rate = IBV_RATE_10_GBPS;
	path->packetlifetime = 14;
}

/* The fields that a mutation may change. */
static void fill_arguments(struct command *c, const struct step *step, struct cm_id id)
{
	const __u32 *arg = step->arg;

	switch (step->op) {
	case OP_CREATE:
		c->create.ps = arg[0];
		c->create.qp_type = arg[1];
		break;
	case OP_BIND:
		c->bind.addr_size = addr_size(step->src);
		memcpy(&c->bind.addr, &step->src, sizeof(step->src));
		break;
	case OP_BIND_IP:
		c->bind_ip.addr = step->src.in6;
		break;
	case OP_RESOLVE_ADDR:
		c->resolve.src_size = addr_size(step->src);
		c->resolve.dst_size = addr_size(step->dst);
		memcpy(&c->resolve.src_addr, &step->src, sizeof(step->src));
		memcpy(&c->resolve.dst_addr, &step->dst, sizeof(step->dst));
		break;
	case OP_RESOLVE_IP:
		c->resolve_ip.src_addr = step->src.in6;
		c->resolve_ip.dst_addr = step->dst.in6;
		break;
	case OP_LISTEN:
	case OP_NOTIFY:
		c->plain.backlog = arg[0];
		break;
	case OP_CONNECT:
		fill_param(&c->connect.conn_param, &c->connect.ece, step);
		break;
	case OP_ACCEPT:
		fill_param(&c->accept.conn_param, &c->accept.ece, step);
		break;
	case OP_REJECT:
		c->reject.private_data_len = arg[0];
		c->reject.reason = arg[1];
		fill_pattern(c->reject.private_data, arg[0], step->slot);
		break;
	case OP_OPTION:
		c->option.optname = arg[0];
		c->option.optlen = arg[2];
		c->option_value.number = arg[1];
		break;
	case OP_SET_PATH:
		c->option.level = RDMA_OPTION_IB;
		c->option.optname = RDMA_OPTION_IB_PATH;
		c->option.optlen = sizeof(c->option_value.path);
		c->option_value.path.flags = arg[0];
		fill_path(&c->option_value.path, id);
		break;
	case OP_JOIN:
		c->join.addr_size = addr_size(step->dst);
		c->join.join_flags = arg[0];
		memcpy(&c->join.addr, &step->dst, sizeof(step->dst));
		break;
	case OP_JOIN_IP:
		c->join_ip.addr = step->dst.in6;
		break;
	case OP_QP_ATTR:
	case OP_QUERY:
		c->query.option = arg[0];
		break;
	default:
		break;
	}
}

/* Handles, pointers and times: a mutation of these would differ from run to run. */
static void fill_references(struct command *c, const struct session *session,
			    const struct step *step, struct cm_id id)
{
	const __u64 response = (uintptr_t)&c->response;
	const __u32 qpn = session->slots[step->slot].qpn;

	switch (step->op) {
	case OP_CREATE:
		c->create.uid = SLOT_UID(step->slot);
		c->create.response = response;
		break;
	case OP_BIND_IP:
		c->bind_ip.id = id.handle;
		break;
	case OP_RESOLVE_ADDR:
		c->resolve.id = id.handle;
		c->resolve.timeout_ms = LONG_TIMEOUT_MS;
		break;
	case OP_RESOLVE_IP:
		c->resolve_ip.id = id.handle;
		c->resolve_ip.timeout_ms = LONG_TIMEOUT_MS;
		break;
	case OP_RESOLVE_ROUTE:
		c->plain = (struct rdma_ucm_listen){ id.handle, step->arg[0] };
		break;
	case OP_NOTIFY:
		c->plain.id = id.handle;
		/* With no alternate path, ib_cm leaks the primary one's references. */
		if (c->plain.backlog == IBV_EVENT_PATH_MIG)
			c->plain.backlog = IBV_EVENT_PATH_MIG_ERR;
		break;
	case OP_CONNECT:
		c->connect.id = id.handle;
		c->connect.conn_param.qp_num = qpn;
		break;
	case OP_ACCEPT:
	case OP_ESTABLISH:
		c->accept.id = id.handle;
		c->accept.uid = SLOT_UID(step->slot);
		c->accept.conn_param.qp_num = qpn;
		break;
	case OP_OPTION:
	case OP_SET_PATH:
	case OP_GET_OPTION:
		c->option.id = id.handle;
		c->option.optval = (uintptr_t)&c->option_value;
		c->option.optlen %= sizeof(c->option_value) + 1;
		break;
	case OP_JOIN:
	case OP_JOIN_IP:
		c->join.response = response;
		c->join.uid = MEMBERSHIP_UID(session->joins);
		*(step->op == OP_JOIN ? &c->join.id : &c->join_ip.id) = id.handle;
		break;
	default:
		if (!ops[step->op].out) {
			c->plain.id = id.handle;
			break;
		}
		c->query.response = response;
		c->query.id = id.handle;
		if (step->op == OP_MIGRATE)
			c->query.option = id.fd;
	}
}

static void note_success(struct session *session, const struct step *step, struct command *c,
			 int fd)
{
	struct slot *slot = &session->slots[step->slot];

	switch (step->op) {
	case OP_CREATE:
		slot->id = (struct cm_id){ fd, c->response.number };
		slot->datagram = c->create.ps == RDMA_PS_IB ? c->create.qp_type == IBV_QPT_UD :
							      c->create.ps != RDMA_PS_TCP;
		slot->timewaits = 0;
		break;
	case OP_DESTROY:
		slot->id.handle = NO_HANDLE;
		break;
	case OP_MIGRATE:
		slot->id.fd = fd;
		break;
	case OP_CONNECT:
	case OP_ACCEPT:
		slot->waiting = true;
		break;
	case OP_JOIN:
	case OP_JOIN_IP:
		session->memberships[session->joins++ % MEMBERSHIPS] =
			(struct cm_id){ fd, c->response.number };
		break;
	case OP_LEAVE:
		session->memberships[step->arg[0]].handle = NO_HANDLE;
		break;
	default:
		break;
	}
}

void run_command(struct session *session, const struct step *step)
{
	struct cm_id id = session->slots[step->slot].id;
	__u16 in = ops[step->op].in, out = ops[step->op].out;
	struct command c = {};
	int fd, ret;

	if (step->op == OP_LEAVE)
		id = session->memberships[step->arg[0]];
	if (step->wrong_file)
		id.fd = session->files[id.fd == session->files[0]];
	fd = id.fd;
	if (step->op == OP_CREATE || step->op == OP_MIGRATE)
		fd = session->files[step->arg[step->op == OP_CREATE ? 2 : 0]];

	fill_arguments(&c, step, id);
	if (step->mutation == MUTATE_BYTE)
		c.bytes[step->mutate_at] = step->mutate_to;
	fill_references(&c, session, step, id);
	/* A command that lost its handle would act on another id than the step's. */
	if (step->mutation == MUTATE_IN)
		in += step->op == OP_CONNECT || step->op == OP_ACCEPT ? step->mutate_to % 24 - 16 :
									 step->mutate_to % 24;
	if (step->mutation == MUTATE_OUT)
		out = step->mutate_at & 1 || out < step->mutate_to ? step->mutate_to :
								     out - step->mutate_to;

	memset(&c.response, UNWRITTEN, sizeof(c.response));
	ret = ucma_cmd(fd, ops[step->op].cmd, &c, in, out);
	fprintf(session->out, "result=%s", ret ? strerrorname_np(-ret) ?: "other" : "ok");
	if (ret)
		return;
	describe_response(session, step, &c.response, sizeof(c.response));
	note_success(session, step, &c, fd);
}

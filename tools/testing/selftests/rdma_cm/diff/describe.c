// SPDX-License-Identifier: GPL-2.0
/*
 * Steps, responses and events as text. What is random by design is replaced by
 * a word: ephemeral ports, QP numbers, PSNs, handles and multicast LIDs.
 */
#include <arpa/inet.h>
#include <endian.h>
#include <infiniband/sa.h>
#include <string.h>

#include "sequence.h"

#define FIRST_EPHEMERAL	32768
#define FIRST_MLID	0xc000
#define FLOW_LABELS	0x100000

/* Zero fields are left out, to keep the lines short. */
static void put(FILE *out, const char *name, __u64 value)
{
	if (value)
		fprintf(out, value < 256 ? " %s=%llu" : " %s=%#llx", name, value);
}

static void put_hash(FILE *out, const char *name, const void *data, size_t len)
{
	const __u8 *bytes = data;
	__u32 hash = 0;

	while (len--)
		hash = hash * 31 + bytes[len];
	put(out, name, hash);
}

static void put_gid(FILE *out, const char *name, const void *gid)
{
	char text[INET6_ADDRSTRLEN];

	inet_ntop(AF_INET6, gid, text, sizeof(text));
	if (!strncmp(text, "ff12:a01b::c", 12))
		fprintf(out, " %s=assigned", name);
	else if (strcmp(text, "::"))
		fprintf(out, " %s=%s", name, text);
}

static __u64 without_ephemeral(__u64 sid)
{
	return sid & FIRST_EPHEMERAL ? sid | 0xffff : sid;
}

static void put_addr(FILE *out, const char *name, const void *sockaddr, size_t size)
{
	union addr addr = {};

	memcpy(&addr, sockaddr, size);
	if (!addr.sa.sa_family)
		return;
	fprintf(out, " %s=%s%s", name, addr.sa.sa_family == AF_IB ? "@" : "", addr_host(addr));
	if (addr_port(addr) >= FIRST_EPHEMERAL)
		fprintf(out, " %s.port=ephemeral", name);
	else if (addr_port(addr))
		fprintf(out, " %s.port=%u", name, addr_port(addr));
	if (addr.sa.sa_family == AF_INET6 && addr.in6.sin6_scope_id)
		fprintf(out, " %s.scope=%u", name, addr.in6.sin6_scope_id);
	if (addr.sa.sa_family != AF_INET && addr.in6.sin6_flowinfo)
		fprintf(out, " %s.flowinfo=%#x", name, be32toh(addr.in6.sin6_flowinfo));
	if (addr.sa.sa_family == AF_IB)
		fprintf(out, " %1$s.pkey=%2$#x %1$s.space=%3$#lx %1$s.mask=%4$#lx", name,
			be16toh(addr.ib.sib_pkey), be64toh(addr.ib.sib_sid) >> 16,
			be64toh(addr.ib.sib_sid_mask));
}

void describe_step(FILE *out, const struct step *step)
{
	static const char * const mutated[] = { "", "in", "out", "byte" };
	const struct op_info *op = &ops[step->op];

	fprintf(out, op->in ? "%s id%u" : "%s", op->name, step->slot);
	for (int i = 0; i < 3; i++)
		if (op->args[i])
			fprintf(out, step->arg[i] < 256 ? " %s=%u" : " %s=%#x", op->args[i],
				step->arg[i]);
	put_addr(out, "src", &step->src, sizeof(step->src));
	put_addr(out, "dst", &step->dst, sizeof(step->dst));
	if (step->mutation)
		fprintf(out, " (mutate %s: %u, %u)", mutated[step->mutation], step->mutate_at,
			step->mutate_to);
	fprintf(out, "%s%s%s\n", step->far ? " (far namespace)" : "",
		step->wrong_file ? " (wrong file)" : "",
		step->leave_events ? " (events stay queued)" : "");
}

static void put_qpn(const struct session *session, __u32 qpn)
{
	for (int i = 0; i < SLOTS && qpn; i++) {
		if (session->slots[i].qpn == qpn) {
			fprintf(session->out, " qpn=id%d", i);
			return;
		}
	}
	put(session->out, "qpn", qpn);
}

/* RoCE derives the label from the two ports, of which one may be ephemeral. */
static void put_flow_label(FILE *out, struct cm_id id, __u32 label)
{
	__u32 src = addr_port(ucma_src(id)), dst = addr_port(ucma_dst(id));

	if (label && (label == (src * 31 + dst) % FLOW_LABELS ||
		      label == (dst * 31 + src) % FLOW_LABELS))
		fputs(" flow_label=hashed", out);
	else
		put(out, "flow_label", label);
}

static void put_ah(FILE *out, struct cm_id id, const struct ib_uverbs_ah_attr *ah)
{
	put(out, "dlid", ah->dlid < FIRST_MLID ? ah->dlid : FIRST_MLID);
	put(out, "sl", ah->sl);
	put(out, "path_bits", ah->src_path_bits);
	put(out, "rate", ah->static_rate);
	put(out, "global", ah->is_global);
	put(out, "ah_port", ah->port_num);
	put_gid(out, "dgid", ah->grh.dgid);
	put_flow_label(out, id, ah->grh.flow_label);
	put(out, "sgid_index", ah->grh.sgid_index);
	put(out, "hop_limit", ah->grh.hop_limit);
	put(out, "tclass", ah->grh.traffic_class);
}

static void put_qp_attr(const struct session *session, struct cm_id id,
			const struct ib_uverbs_qp_attr *attr)
{
	FILE *out = session->out;

	put(out, "mask", attr->qp_attr_mask);
	put(out, "state", attr->qp_state);
	put(out, "mtu", attr->path_mtu);
	put(out, "qkey", attr->qkey);
	put_qpn(session, attr->dest_qp_num);
	put(out, "access", attr->qp_access_flags);
	put_ah(out, id, &attr->ah_attr);
	put(out, "pkey_index", attr->pkey_index);
	put(out, "rd_atomic", attr->max_rd_atomic);
	put(out, "dest_rd_atomic", attr->max_dest_rd_atomic);
	put(out, "rnr_timer", attr->min_rnr_timer);
	put(out, "port", attr->port_num);
	put(out, "timeout", attr->timeout);
	put(out, "retry", attr->retry_cnt);
	put(out, "rnr_retry", attr->rnr_retry);
}

static void put_device(FILE *out, __be64 guid, __u8 port, __u32 index)
{
	put(out, "guid", be64toh(guid));
	put(out, "port", port);
	/* This one gets a new index each time that it is plugged in. */
	if (be64toh(guid) != IBSIM_GUID(1))
		put(out, "index", index);
}

static void put_paths(FILE *out, struct cm_id id, const struct rdma_ucm_query_path_resp *resp)
{
	const struct ibv_path_record *path = (const void *)resp->path_data[0].path_rec;

	put(out, "paths", resp->num_paths);
	if (!resp->num_paths || ((const __u8 *)resp->path_data)[0] == UNWRITTEN)
		return;
	put(out, "flags", resp->path_data[0].flags);
	put(out, "service_id", without_ephemeral(be64toh(path->service_id)));
	put_gid(out, "sgid", &path->sgid);
	put_gid(out, "dgid", &path->dgid);
	put(out, "slid", be16toh(path->slid));
	put(out, "dlid", be16toh(path->dlid));
	put(out, "raw", be32toh(path->flowlabel_hoplimit) >> 28);
	put_flow_label(out, id, be32toh(path->flowlabel_hoplimit) / 256 % FLOW_LABELS);
	put(out, "hop_limit", be32toh(path->flowlabel_hoplimit) & 0xff);
	put(out, "tclass", path->tclass);
	put(out, "reversible_count", path->reversible_numpath);
	put(out, "pkey", be16toh(path->pkey));
	put(out, "qos_sl", be16toh(path->qosclass_sl));
	put(out, "mtu", path->mtu);
	put(out, "rate", path->rate);
	put(out, "life", path->packetlifetime);
	put(out, "preference", path->preference);
}

static void put_route(FILE *out, struct cm_id id, const struct rdma_ucm_query_route_resp *resp)
{
	const struct ib_user_path_rec *path = resp->ib_route;

	put_device(out, resp->node_guid, resp->port_num, resp->ibdev_index);
	put_addr(out, "src", &resp->src_addr, sizeof(resp->src_addr));
	put_addr(out, "dst", &resp->dst_addr, sizeof(resp->dst_addr));
	put(out, "paths", resp->num_paths);
	put_gid(out, "sgid", path->sgid);
	put_gid(out, "dgid", path->dgid);
	put(out, "slid", be16toh(path->slid));
	put(out, "dlid", be16toh(path->dlid));
	put_flow_label(out, id, be32toh(path->flow_label));
	put(out, "pkey", be16toh(path->pkey));
	put(out, "mtu", path->mtu);
	put(out, "reversible", path->reversible);
	put_hash(out, "path_rest", &path->hop_limit, (const __u8 *)&path[2] - &path->hop_limit);
}

static void put_ends(FILE *out, const struct rdma_ucm_query_addr_resp *resp)
{
	put_device(out, resp->node_guid, resp->port_num, resp->ibdev_index);
	put(out, "pkey", be16toh(resp->pkey));
	put(out, "src_size", resp->src_size);
	put(out, "dst_size", resp->dst_size);
	put_addr(out, "src", &resp->src_addr, sizeof(resp->src_addr));
	put_addr(out, "dst", &resp->dst_addr, sizeof(resp->dst_addr));
}

void describe_response(const struct session *session, const struct step *step, const void *data,
		       size_t size)
{
	const struct slot *slot = &session->slots[step->slot];
	FILE *out = session->out;

	while (size && ((const __u8 *)data)[size - 1] == UNWRITTEN)
		size--;
	put(out, "written", size);
	if (!size)
		return;

	if (step->op == OP_DESTROY || step->op == OP_MIGRATE)
		put(out, "reported", *(const __u32 *)data - slot->timewaits);
	else if (step->op == OP_LEAVE)
		put(out, "reported", *(const __u32 *)data);
	else if (step->op == OP_QP_ATTR)
		put_qp_attr(session, slot->id, data);
	else if (step->op == OP_QUERY_ROUTE)
		put_route(out, slot->id, data);
	else if (step->op == OP_QUERY && size % sizeof(struct ib_path_rec_data) == 8)
		put_paths(out, slot->id, data);
	else if (step->op == OP_QUERY)
		put_ends(out, data);
}

static void put_data(FILE *out, const __u8 *data, __u8 len)
{
	__u8 copy[RDMA_MAX_PRIVATE_DATA];

	memcpy(copy, data, sizeof(copy));
	/* An AF_IB listener sees the IP header, and the client's port in it. */
	if (!copy[0] && (copy[1] == 0x40 || copy[1] == 0x60))
		memset(copy + 2, 0, 2);
	put(out, "len", len);
	put_hash(out, "data", copy, sizeof(copy));
}

void describe_event(const struct session *session, const struct slot *slot,
		    const struct rdma_ucm_event_resp *event)
{
	static const char * const names[] = {
		"ADDR_RESOLVED", "ADDR_ERROR", "ROUTE_RESOLVED", "ROUTE_ERROR", "CONNECT_REQUEST",
		"CONNECT_RESPONSE", "CONNECT_ERROR", "UNREACHABLE", "REJECTED", "ESTABLISHED",
		"DISCONNECTED", "DEVICE_REMOVAL", "MULTICAST_JOIN", "MULTICAST_ERROR",
		"ADDR_CHANGE",
	};
	const struct rdma_ucm_conn_param *conn = &event->param.conn;
	const struct rdma_ucm_ud_param *ud = &event->param.ud;
	FILE *out = session->out;

	fprintf(out, " | event=%s:%s%u",
		event->event < ARRAY_SIZE(names) ? names[event->event] : "?",
		slot ? "id" : "membership", (__u8)event->uid);
	if (event->status)
		fprintf(out, " status=%d", (int)event->status);
	put(out, "wrong_handle", slot && slot->id.handle != event->id);
	put(out, "ece", (__u64)event->ece.vendor_id << 32 | event->ece.attr_mod);
	put_qpn(session, conn->qp_num);
	put(out, "qkey", conn->qkey);
	if (!slot || slot->datagram) {
		put_ah(out, slot ? slot->id : session->slots[0].id, &ud->ah_attr);
		put_data(out, ud->private_data, ud->private_data_len);
		return;
	}
	put_data(out, conn->private_data, conn->private_data_len);
	put(out, "srq", conn->srq);
	put(out, "responder_resources", conn->responder_resources);
	put(out, "initiator_depth", conn->initiator_depth);
	put(out, "flow_control", conn->flow_control);
	put(out, "retry", conn->retry_count);
	put(out, "rnr_retry", conn->rnr_retry_count);
	put(out, "valid", conn->valid);
}

// SPDX-License-Identifier: GPL-2.0
/* Writes ids, events and QP attributes as "key=value" text. */
#include "client.h"

/* In the order of the header's enums. */
static const char * const state_names[] = {
	"IDLE", "LISTEN", "REQ_SENT", "REQ_RCVD", "MRA_REQ_SENT", "MRA_REQ_RCVD", "REP_SENT",
	"REP_RCVD", "MRA_REP_SENT", "MRA_REP_RCVD", "ESTABLISHED", "DREQ_SENT", "DREQ_RCVD",
	"TIMEWAIT", "SIDR_REQ_SENT", "SIDR_REQ_RCVD",
};

static const char * const lap_state_names[] = {
	"LAP_UNINIT", "LAP_IDLE", "LAP_SENT", "LAP_RCVD", "MRA_LAP_SENT", "MRA_LAP_RCVD",
};

static const char * const event_names[] = {
	"REQ_ERROR", "REQ_RECEIVED", "REP_ERROR", "REP_RECEIVED", "RTU_RECEIVED",
	"USER_ESTABLISHED", "DREQ_ERROR", "DREQ_RECEIVED", "DREP_RECEIVED", "TIMEWAIT_EXIT",
	"MRA_RECEIVED", "REJ_RECEIVED", "LAP_ERROR", "LAP_RECEIVED", "APR_RECEIVED",
	"SIDR_REQ_ERROR", "SIDR_REQ_RECEIVED", "SIDR_REP_RECEIVED",
};

static const u8 data_sizes[ARRAY_SIZE(event_names)] = {
	[IB_CM_REQ_RECEIVED] = IB_CM_REQ_PRIVATE_DATA_SIZE,
	[IB_CM_REP_RECEIVED] = IB_CM_REP_PRIVATE_DATA_SIZE,
	[IB_CM_RTU_RECEIVED] = IB_CM_RTU_PRIVATE_DATA_SIZE,
	[IB_CM_DREQ_RECEIVED] = IB_CM_DREQ_PRIVATE_DATA_SIZE,
	[IB_CM_DREP_RECEIVED] = IB_CM_DREP_PRIVATE_DATA_SIZE,
	[IB_CM_MRA_RECEIVED] = IB_CM_MRA_PRIVATE_DATA_SIZE,
	[IB_CM_REJ_RECEIVED] = IB_CM_REJ_PRIVATE_DATA_SIZE,
	[IB_CM_LAP_RECEIVED] = IB_CM_LAP_PRIVATE_DATA_SIZE,
	[IB_CM_APR_RECEIVED] = IB_CM_APR_PRIVATE_DATA_SIZE,
	[IB_CM_SIDR_REQ_RECEIVED] = IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE,
	[IB_CM_SIDR_REP_RECEIVED] = IB_CM_SIDR_REP_PRIVATE_DATA_SIZE,
};

/* These use the local variables "line", and "p" for the structure. */
#define SHOW_AS(name, value)	line_add(line, " " #name "=%#llx", (u64)(value))
#define SHOW(name)		line_add(line, " " #name "=%#llx", (u64)(*p).name)

static const char *name_in(const char * const *names, size_t count, unsigned int value)
{
	return value < count ? names[value] : "INVALID";
}

const char *client_event_name(enum ib_cm_event_type type)
{
	return name_in(event_names, ARRAY_SIZE(event_names), type);
}

/* Without @name, the line is empty. */
struct client_line *line_new(const char *name, u32 handle)
{
	struct client_line *line = kmalloc(sizeof(*line), GFP_KERNEL | __GFP_NOFAIL);

	line->len = 0;
	line->text[0] = '\0';
	if (name)
		line_add(line, "%s id=%u at_ns=%llu", name, handle, ktime_get_ns());
	return line;
}

void line_add(struct client_line *line, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	line->len += vscnprintf(line->text + line->len, CLIENT_LINE - line->len, fmt, args);
	va_end(args);
}

/* Zeros at the end are left out. */
static void add_bytes(struct client_line *line, const char *name, const u8 *bytes, size_t len)
{
	while (len && !bytes[len - 1])
		len--;
	line_add(line, " %s=x", name);
	for (size_t i = 0; i < len; i++)
		line_add(line, "%02x", bytes[i]);
}

void line_add_id(struct client_line *line, const struct ib_cm_id *p)
{
	line_add(line, " state=%s lap_state=%s device=%s",
		 name_in(state_names, ARRAY_SIZE(state_names), p->state),
		 name_in(lap_state_names, ARRAY_SIZE(lap_state_names), p->lap_state),
		 dev_name(&p->device->dev));
	SHOW_AS(local_id, be32_to_cpu(p->local_id));
	SHOW_AS(remote_id, be32_to_cpu(p->remote_id));
	SHOW_AS(service_id, be64_to_cpu(p->service_id));
	SHOW(remote_cm_qpn);
}

#define MEMBER_AS(field, value)	line_add(line, " %s." #field "=%#llx", name, (u64)(value))
#define MEMBER(field)		line_add(line, " %s." #field "=%#llx", name, (u64)(*p).field)

static void add_path(struct client_line *line, const char *name, struct sa_path_rec *p)
{
	line_add(line, " %s=%d", name, !!p);
	if (!p)
		return;
	line_add(line, " %s.sgid=%pI6c %s.dgid=%pI6c", name, &p->sgid, name, &p->dgid);
	MEMBER(rec_type);
	MEMBER_AS(slid, be32_to_cpu(sa_path_get_slid(p)));
	MEMBER_AS(dlid, be32_to_cpu(sa_path_get_dlid(p)));
	MEMBER_AS(service_id, be64_to_cpu(p->service_id));
	MEMBER_AS(flow_label, be32_to_cpu(p->flow_label));
	MEMBER_AS(pkey, be16_to_cpu(p->pkey));
	MEMBER(hop_limit);
	MEMBER(traffic_class);
	MEMBER(reversible);
	MEMBER(sl);
	MEMBER(mtu);
	MEMBER(rate);
	MEMBER(packet_life_time);
	line_add(line, " %s.selectors=%u,%u,%u", name, p->mtu_selector, p->rate_selector,
		 p->packet_life_time_selector);
	if (sa_path_is_roce(p))
		line_add(line, " %s.dmac=x%6phN", name, sa_path_get_dmac(p));
}

static void add_gid_attr(struct client_line *line, const char *name, const struct ib_gid_attr *attr)
{
	if (attr)
		line_add(line, " %s=%pI6c %s.type=%d", name, &attr->gid, name, attr->gid_type);
	else
		line_add(line, " %s=none", name);
}

static void add_req(struct client_line *line, const struct ib_cm_req_event_param *p)
{
	SHOW(bth_pkey);
	SHOW(port);
	add_path(line, "path", p->primary_path);
	add_path(line, "alt", p->alternate_path);
	add_gid_attr(line, "sgid_attr", p->ppath_sgid_attr);
	SHOW_AS(remote_ca_guid, be64_to_cpu(p->remote_ca_guid));
	SHOW(remote_qkey);
	SHOW(remote_qpn);
	SHOW(qp_type);
	SHOW(starting_psn);
	SHOW(responder_resources);
	SHOW(initiator_depth);
	SHOW(local_cm_response_timeout);
	SHOW(flow_control);
	SHOW(remote_cm_response_timeout);
	SHOW(retry_count);
	SHOW(rnr_retry_count);
	SHOW(srq);
	SHOW(ece.vendor_id);
	SHOW(ece.attr_mod);
}

static void add_rep(struct client_line *line, const struct ib_cm_rep_event_param *p)
{
	SHOW_AS(remote_ca_guid, be64_to_cpu(p->remote_ca_guid));
	SHOW(remote_qkey);
	SHOW(remote_qpn);
	SHOW(starting_psn);
	SHOW(responder_resources);
	SHOW(initiator_depth);
	SHOW(target_ack_delay);
	SHOW(failover_accepted);
	SHOW(flow_control);
	SHOW(rnr_retry_count);
	SHOW(srq);
	SHOW(ece.vendor_id);
	SHOW(ece.attr_mod);
}

static void add_rej(struct client_line *line, const struct ib_cm_rej_event_param *p)
{
	SHOW(reason);
	SHOW(ari_length);
	add_bytes(line, "ari", p->ari, p->ari_length);
}

static void add_sidr_req(struct client_line *line, const struct ib_cm_sidr_req_event_param *p)
{
	SHOW_AS(event.service_id, be64_to_cpu(p->service_id));
	add_gid_attr(line, "sgid_attr", p->sgid_attr);
	SHOW(bth_pkey);
	SHOW(port);
	SHOW(pkey);
}

static void add_sidr_rep(struct client_line *line, const struct ib_cm_sidr_rep_event_param *p)
{
	SHOW(status);
	SHOW(qkey);
	SHOW(qpn);
	add_gid_attr(line, "sgid_attr", p->sgid_attr);
	SHOW(info_len);
	add_bytes(line, "info", p->info, min_t(u8, p->info_len, IB_CM_SIDR_REP_INFO_LENGTH));
}

void line_add_event(struct client_line *line, const struct ib_cm_event *event)
{
	switch (event->event) {
	case IB_CM_REQ_RECEIVED:
		add_req(line, &event->param.req_rcvd);
		break;
	case IB_CM_REP_RECEIVED:
		add_rep(line, &event->param.rep_rcvd);
		break;
	case IB_CM_REJ_RECEIVED:
		add_rej(line, &event->param.rej_rcvd);
		break;
	case IB_CM_MRA_RECEIVED:
		SHOW_AS(service_timeout, event->param.mra_rcvd.service_timeout);
		break;
	case IB_CM_LAP_RECEIVED:
		add_path(line, "alt", event->param.lap_rcvd.alternate_path);
		break;
	case IB_CM_SIDR_REQ_RECEIVED:
		add_sidr_req(line, &event->param.sidr_req_rcvd);
		break;
	case IB_CM_SIDR_REP_RECEIVED:
		add_sidr_rep(line, &event->param.sidr_rep_rcvd);
		break;
	case IB_CM_REQ_ERROR:
	case IB_CM_REP_ERROR:
	case IB_CM_DREQ_ERROR:
	case IB_CM_SIDR_REQ_ERROR:
		SHOW_AS(send_status, event->param.send_status);
		break;
	default:
		break;
	}
	if (event->event < ARRAY_SIZE(data_sizes) && data_sizes[event->event])
		add_bytes(line, "private_data", event->private_data, data_sizes[event->event]);
}

static void add_address(struct client_line *line, const char *name, const struct rdma_ah_attr *p)
{
	const struct ib_global_route *grh = rdma_ah_read_grh(p);

	MEMBER(type);
	MEMBER_AS(dlid, rdma_ah_get_dlid(p));
	MEMBER_AS(path_bits, rdma_ah_get_path_bits(p));
	MEMBER(sl);
	MEMBER(static_rate);
	MEMBER(port_num);
	MEMBER(ah_flags);
	if (p->type == RDMA_AH_ATTR_TYPE_ROCE)
		line_add(line, " %s.dmac=x%6phN", name, p->roce.dmac);
	if (!(p->ah_flags & IB_AH_GRH))
		return;
	line_add(line, " %s.dgid=%pI6c", name, &grh->dgid);
	if (grh->sgid_attr)
		line_add(line, " %s.sgid=%pI6c", name, &grh->sgid_attr->gid);
	MEMBER_AS(flow_label, grh->flow_label);
	MEMBER_AS(hop_limit, grh->hop_limit);
	MEMBER_AS(traffic_class, grh->traffic_class);
}

#define SHOW_IF(bit, name)		\
	do {				\
		if (mask & IB_QP_##bit)	\
			SHOW(name);	\
	} while (0)

/* Only what @mask says is valid. */
void line_add_qp_attr(struct client_line *line, const struct ib_qp_attr *p, int mask)
{
	SHOW_AS(mask, mask);
	SHOW_IF(STATE, qp_state);
	SHOW_IF(ACCESS_FLAGS, qp_access_flags);
	SHOW_IF(PKEY_INDEX, pkey_index);
	SHOW_IF(PORT, port_num);
	SHOW_IF(PATH_MTU, path_mtu);
	SHOW_IF(DEST_QPN, dest_qp_num);
	SHOW_IF(RQ_PSN, rq_psn);
	SHOW_IF(MAX_DEST_RD_ATOMIC, max_dest_rd_atomic);
	SHOW_IF(MIN_RNR_TIMER, min_rnr_timer);
	SHOW_IF(SQ_PSN, sq_psn);
	SHOW_IF(RETRY_CNT, retry_cnt);
	SHOW_IF(RNR_RETRY, rnr_retry);
	SHOW_IF(MAX_QP_RD_ATOMIC, max_rd_atomic);
	SHOW_IF(TIMEOUT, timeout);
	SHOW_IF(PATH_MIG_STATE, path_mig_state);
	SHOW_IF(ALT_PATH, alt_port_num);
	SHOW_IF(ALT_PATH, alt_pkey_index);
	SHOW_IF(ALT_PATH, alt_timeout);
	if (mask & IB_QP_AV)
		add_address(line, "ah", &p->ah_attr);
	if (mask & IB_QP_ALT_PATH)
		add_address(line, "alt_ah", &p->alt_ah_attr);
}

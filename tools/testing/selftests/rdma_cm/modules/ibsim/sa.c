// SPDX-License-Identifier: GPL-2.0
/* The subnet administrator's MAD handling: dispatch, counters, delay and failure. */
#include "sa.h"

/* The SA header counts as payload in each RMPP segment. */
#define RMPP_OVERHEAD	(IB_MGMT_SA_HDR - IB_MGMT_RMPP_HDR)

struct sa_attribute {
	const char *name;
	u16 id;
	u16 (*answer)(const struct sa_request *req, struct sa_answer *answer);
	u32 queries;
	u32 delay_ms;
	bool fail;
};

/* The SA acts on a request at once. Only its reply waits, in held_replies. */
struct sa_reply {
	struct list_head held;
	struct sa_attribute *attr;
	unsigned long asked_at;
	u32 lid;
	u16 pkey;
	struct ib_mad_hdr hdr;
	struct sa_answer answer;
};

static u16 class_port_info(const struct sa_request *req, struct sa_answer *answer)
{
	struct ib_class_port_info *info = (void *)answer->data;

	info->base_version = IB_MGMT_BASE_VERSION;
	info->class_version = IB_SA_CLASS_VERSION;
	ib_set_cpi_capmask2(info, IB_SA_CAP_MASK2_SENDONLY_FULL_MEM_SUPPORT |
				  (req->opa ? OPA_CLASS_PORT_INFO_PR_SUPPORT : 0));
	return 0;
}

static struct sa_attribute attributes[] = {
	{ "info", IB_SA_ATTR_CLASS_PORTINFO, class_port_info },
	{ "path", IB_SA_ATTR_PATH_REC, ibsim_sa_path },
	{ "mcast", IB_SA_ATTR_MC_MEMBER_REC, ibsim_sa_mcast },
	{ "service", IB_SA_ATTR_SERVICE_REC, ibsim_sa_service },
};

static LIST_HEAD(held_replies);
static void release_replies(struct work_struct *work);
static DECLARE_DELAYED_WORK(release_work, release_replies);

static void set_rmpp_header(struct ib_rmpp_hdr *rmpp, u32 segment, u32 segments, u32 len)
{
	u8 flags = IB_MGMT_RMPP_FLAG_ACTIVE;
	u32 payload = 0;

	if (segment == 1) {
		flags |= IB_MGMT_RMPP_FLAG_FIRST;
		payload = len + segments * RMPP_OVERHEAD;
	}
	if (segment == segments) {
		flags |= IB_MGMT_RMPP_FLAG_LAST;
		payload = len - (segments - 1) * IB_MGMT_SA_DATA + RMPP_OVERHEAD;
	}
	rmpp->rmpp_version = IB_MGMT_RMPP_VERSION;
	rmpp->rmpp_type = IB_MGMT_RMPP_TYPE_DATA;
	ib_set_rmpp_flags(rmpp, flags);
	rmpp->seg_num = cpu_to_be32(segment);
	rmpp->paylen_newwin = cpu_to_be32(payload);
}

/* Segments go out unacknowledged: ib_mad opens its window as it reads the first. */
static void send_reply(const struct sa_reply *reply)
{
	const struct sa_answer *answer = &reply->answer;
	u32 segments = DIV_ROUND_UP(answer->len, IB_MGMT_SA_DATA) ?: 1;
	struct ib_sa_mad mad = {
		.mad_hdr = reply->hdr,
		.sa_hdr.attr_offset = cpu_to_be16(answer->record_size / 8),
	};
	struct ib_sge sge = { .addr = (uintptr_t)&mad, .length = sizeof(mad) };
	struct ibsim_packet pkt = {
		.slid = IBSIM_SA_LID,
		.dlid = reply->lid,
		.pkey = reply->pkey,
		.src_qp = 1,
		.dest_qp = 1,
		.qkey = IB_QP1_QKEY,
		.sge = &sge,
		.num_sge = 1,
		.len = sizeof(mad),
	};

	for (u32 i = 0; i < segments; i++) {
		struct ib_rmpp_hdr rmpp = {};

		if (reply->hdr.method == IB_SA_METHOD_GET_TABLE_RESP)
			set_rmpp_header(&rmpp, i + 1, segments, answer->len);
		mad.rmpp_hdr = rmpp;
		memcpy(mad.data, answer->data + i * sizeof(mad.data), sizeof(mad.data));
		ibsim_forward(&pkt);
	}
}

static void release_replies(struct work_struct *work)
{
	struct sa_reply *reply, *next;
	long soonest = LONG_MAX;

	spin_lock_irq(&ibsim_lock);
	list_for_each_entry_safe(reply, next, &held_replies, held) {
		long left = reply->asked_at + msecs_to_jiffies(reply->attr->delay_ms) - jiffies;

		if (left > 0) {
			soonest = min(soonest, left);
			continue;
		}
		send_reply(reply);
		list_del(&reply->held);
		kfree(reply);
	}
	if (!list_empty(&held_replies))
		queue_delayed_work(ibsim_wq, &release_work, soonest);
	spin_unlock_irq(&ibsim_lock);
}

static bool is_repeat(const struct ibsim_port *from, __be64 tid)
{
	struct sa_reply *reply;

	list_for_each_entry(reply, &held_replies, held)
		if (reply->lid == from->lid && reply->hdr.tid == tid)
			return true;
	return false;
}

static struct sa_attribute *find_attribute(u16 id)
{
	for (int i = 0; i < ARRAY_SIZE(attributes); i++)
		if (attributes[i].id == id)
			return &attributes[i];
	return NULL;
}

static bool read_request(const struct ibsim_packet *pkt, struct ib_sa_mad *mad)
{
	void *to = mad;

	if (pkt->len != sizeof(*mad) || pkt->dest_qp != 1 || pkt->qkey != IB_QP1_QKEY)
		return false;
	for (int i = 0; i < pkt->num_sge; to += pkt->sge[i++].length)
		memcpy(to, ibsim_sge_data(&pkt->sge[i]), pkt->sge[i].length);
	return mad->mad_hdr.mgmt_class == IB_MGMT_CLASS_SUBN_ADM &&
	       !(mad->mad_hdr.method & IB_MGMT_METHOD_RESP) &&
	       mad->rmpp_hdr.rmpp_type <= IB_MGMT_RMPP_TYPE_DATA;
}

static u16 answer_request(struct ibsim_port *from, const struct ib_sa_mad *mad,
			  struct sa_reply *reply)
{
	struct sa_request req = {
		.from = from,
		.method = mad->mad_hdr.method,
		.opa = mad->mad_hdr.class_version == OPA_SA_CLASS_VERSION,
		.mask = mad->sa_hdr.comp_mask,
	};

	if (!reply->attr)
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;
	reply->attr->queries++;
	if (READ_ONCE(reply->attr->fail) && req.method != IB_SA_METHOD_DELETE)
		return SA_NO_RESOURCES;
	memcpy(req.data, mad->data, sizeof(req.data));
	return reply->attr->answer(&req, &reply->answer);
}

void ibsim_sa_receive(struct ibsim_port *from, const struct ibsim_packet *pkt)
{
	struct sa_reply *reply;
	struct ib_sa_mad mad;

	lockdep_assert_held(&ibsim_lock);
	if (!read_request(pkt, &mad) || is_repeat(from, mad.mad_hdr.tid))
		return;
	/* Without memory the request is lost, and the client sends it again. */
	reply = kzalloc(sizeof(*reply), GFP_ATOMIC | __GFP_NOWARN);
	if (!reply)
		return;
	reply->attr = find_attribute(be16_to_cpu(mad.mad_hdr.attr_id));
	reply->asked_at = jiffies;
	reply->lid = from->lid;
	reply->pkey = pkt->pkey;
	reply->hdr = mad.mad_hdr;
	if (reply->hdr.method == IB_MGMT_METHOD_SET)
		reply->hdr.method = IB_MGMT_METHOD_GET;
	reply->hdr.method |= IB_MGMT_METHOD_RESP;
	reply->hdr.status = cpu_to_be16(answer_request(from, &mad, reply));

	if (reply->attr && reply->attr->delay_ms) {
		list_add_tail(&reply->held, &held_replies);
		mod_delayed_work(ibsim_wq, &release_work, 0);
	} else {
		send_reply(reply);
		kfree(reply);
	}
}

static int delay_get(void *data, u64 *val)
{
	struct sa_attribute *attr = data;

	*val = READ_ONCE(attr->delay_ms);
	return 0;
}

/* A new delay also applies to the replies that are held, so 0 releases them. */
static int delay_set(void *data, u64 val)
{
	struct sa_attribute *attr = data;

	if (val > INT_MAX)
		return -ERANGE;
	spin_lock_irq(&ibsim_lock);
	attr->delay_ms = val;
	spin_unlock_irq(&ibsim_lock);
	mod_delayed_work(ibsim_wq, &release_work, 0);
	flush_delayed_work(&release_work);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(delay_fops, delay_get, delay_set, "%llu\n");

void ibsim_sa_init(struct dentry *root)
{
	for (int i = 0; i < ARRAY_SIZE(attributes); i++) {
		struct sa_attribute *attr = &attributes[i];
		struct dentry *dir = debugfs_create_dir(attr->name, root);

		debugfs_create_u32("queries", 0600, dir, &attr->queries);
		debugfs_create_bool("fail", 0600, dir, &attr->fail);
		debugfs_create_file_unsafe("delay_ms", 0600, dir, attr, &delay_fops);
		if (attr->id == IB_SA_ATTR_PATH_REC) {
			debugfs_create_u8("sl", 0600, dir, &ibsim_path_sl);
			debugfs_create_u8("hop_limit", 0600, dir, &ibsim_path_hop_limit);
		}
		if (attr->id == IB_SA_ATTR_MC_MEMBER_REC)
			debugfs_create_file("members", 0400, dir, NULL, &ibsim_members_fops);
	}
}

void ibsim_sa_exit(void)
{
	struct sa_reply *reply, *next;

	cancel_delayed_work_sync(&release_work);
	list_for_each_entry_safe(reply, next, &held_replies, held)
		kfree(reply);
}

// SPDX-License-Identifier: GPL-2.0
/* Path records. */
#include "sa.h"

#define PATH_REVERSIBLE	0x80

struct path_record {
	__be64 service_id;
	union ib_gid dgid, sgid;
	__be16 dlid, slid;
	__be32 flow_label_hop_limit;
	u8 traffic_class;
	u8 reversible_count;
	__be16 pkey;
	__be16 qos_class_sl;
	u8 mtu, rate, packet_life, preference;
	u8 reserved[6];
};

static_assert(sizeof(struct path_record) == 64);

struct opa_path_record {
	__be64 service_id;
	union ib_gid dgid, sgid;
	__be32 dlid, slid;
	__be32 flow_label_hop_limit;
	u8 traffic_class;
	u8 reversible_count;
	__be16 pkey;
	u8 formats_qos_type, qos_priority, sl, reserved;
	u8 mtu, rate, packet_life, preference;
};

static_assert(sizeof(struct opa_path_record) == 64);

u8 ibsim_path_sl, ibsim_path_hop_limit;

static bool share_partition(const struct ibsim_port *a, const struct ibsim_port *b, u16 pkey)
{
	int i = ibsim_pkey_index(a, pkey), j = ibsim_pkey_index(b, pkey);

	return i >= 0 && j >= 0 && ibsim_pkeys_match(a->pkeys[i], b->pkeys[j]);
}

static void make_opa_record(struct sa_answer *answer, u32 slid, u32 dlid)
{
	const struct path_record ib = *(struct path_record *)answer->data;

	*(struct opa_path_record *)answer->data = (struct opa_path_record) {
		.service_id = ib.service_id,
		.dgid = ib.dgid,
		.sgid = ib.sgid,
		.dlid = cpu_to_be32(dlid),
		.slid = cpu_to_be32(slid),
		.flow_label_hop_limit = ib.flow_label_hop_limit,
		.traffic_class = ib.traffic_class,
		.reversible_count = ib.reversible_count,
		.pkey = ib.pkey,
		.sl = be16_to_cpu(ib.qos_class_sl) & IBSIM_SL_MASK,
		.mtu = ib.mtu,
		.rate = ib.rate,
		.packet_life = ib.packet_life,
	};
}

/* Optional components are echoed, so the answer shows a test what was asked. */
u16 ibsim_sa_path(const struct sa_request *req, struct sa_answer *answer)
{
	const struct opa_path_record *want_opa = (const void *)req->data;
	const struct path_record *want = (const void *)req->data;
	struct path_record *path = (void *)answer->data;
	struct ibsim_port *src, *dst;

	if (req->method != IB_MGMT_METHOD_GET)
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;
	if (!(req->mask & IB_SA_PATH_REC_SGID) || !(req->mask & IB_SA_PATH_REC_DGID))
		return SA_TOO_FEW_COMPONENTS;
	path->pkey = cpu_to_be16(IB_DEFAULT_PKEY_FULL);
	if (req->mask & IB_SA_PATH_REC_PKEY)
		path->pkey = req->opa ? want_opa->pkey : want->pkey;
	src = ibsim_port_by_gid(&want->sgid);
	dst = ibsim_port_by_gid(&want->dgid);
	if (!src || !dst || !share_partition(src, dst, be16_to_cpu(path->pkey)))
		return SA_NO_RECORDS;

	if (req->mask & IB_SA_PATH_REC_SERVICE_ID)
		path->service_id = want->service_id;
	if (req->mask & IB_SA_PATH_REC_TRAFFIC_CLASS)
		path->traffic_class = req->opa ? want_opa->traffic_class : want->traffic_class;
	if (req->mask & IB_SA_PATH_REC_QOS_CLASS && !req->opa)
		path->qos_class_sl = want->qos_class_sl & ~cpu_to_be16(IBSIM_SL_MASK);
	path->qos_class_sl |= cpu_to_be16(READ_ONCE(ibsim_path_sl) & IBSIM_SL_MASK);
	path->sgid = want->sgid;
	path->dgid = want->dgid;
	path->slid = cpu_to_be16(src->lid);
	path->dlid = cpu_to_be16(dst->lid);
	path->flow_label_hop_limit = cpu_to_be32(READ_ONCE(ibsim_path_hop_limit));
	path->reversible_count = PATH_REVERSIBLE;
	path->mtu = SA_EXACTLY(IBSIM_MTU);
	path->rate = SA_EXACTLY(SA_RATE);
	path->packet_life = SA_EXACTLY(SA_PACKET_LIFE);
	if (req->opa)
		make_opa_record(answer, src->lid, dst->lid);
	return 0;
}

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

u8 ibsim_path_sl;

static bool share_partition(const struct ibsim_port *a, const struct ibsim_port *b, u16 pkey)
{
	int i = ibsim_pkey_index(a, pkey), j = ibsim_pkey_index(b, pkey);

	return i >= 0 && j >= 0 && ibsim_pkeys_match(a->pkeys[i], b->pkeys[j]);
}

/* Optional components are echoed, so the answer shows a test what was asked. */
u16 ibsim_sa_path(const struct sa_request *req, struct sa_answer *answer)
{
	const struct path_record *want = (const void *)req->data;
	struct path_record *path = (void *)answer->data;
	struct ibsim_port *src, *dst;

	if (req->method != IB_MGMT_METHOD_GET)
		return IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;
	if (!(req->mask & IB_SA_PATH_REC_SGID) || !(req->mask & IB_SA_PATH_REC_DGID))
		return SA_TOO_FEW_COMPONENTS;
	path->pkey = cpu_to_be16(IB_DEFAULT_PKEY_FULL);
	if (req->mask & IB_SA_PATH_REC_PKEY)
		path->pkey = want->pkey;
	src = ibsim_port_by_gid(&want->sgid);
	dst = ibsim_port_by_gid(&want->dgid);
	if (!src || !dst || !share_partition(src, dst, be16_to_cpu(path->pkey)))
		return SA_NO_RECORDS;

	if (req->mask & IB_SA_PATH_REC_SERVICE_ID)
		path->service_id = want->service_id;
	if (req->mask & IB_SA_PATH_REC_TRAFFIC_CLASS)
		path->traffic_class = want->traffic_class;
	if (req->mask & IB_SA_PATH_REC_QOS_CLASS)
		path->qos_class_sl = want->qos_class_sl & ~cpu_to_be16(IBSIM_SL_MASK);
	path->qos_class_sl |= cpu_to_be16(READ_ONCE(ibsim_path_sl) & IBSIM_SL_MASK);
	path->sgid = want->sgid;
	path->dgid = want->dgid;
	path->slid = cpu_to_be16(src->lid);
	path->dlid = cpu_to_be16(dst->lid);
	path->reversible_count = PATH_REVERSIBLE;
	path->mtu = SA_EXACTLY(IBSIM_MTU);
	path->rate = SA_EXACTLY(SA_RATE);
	path->packet_life = SA_EXACTLY(SA_PACKET_LIFE);
	return 0;
}

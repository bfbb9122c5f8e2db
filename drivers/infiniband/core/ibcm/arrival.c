// SPDX-License-Identifier: GPL-2.0-only
/* A received packet: who sent it, and how an answer gets back without a connection. */
#include <net/inet_ecn.h>
#include <rdma/ib_cache.h>
#include <rdma/opa_addr.h>

#include "arrival.h"
#include "observer.h"
#include "route.h"
#include "send.h"
#include "trace.h"

#define ICM_NO_VLAN		0xffff
#define ICM_HOP_LIMIT_MAX	255

static const union rdma_network_hdr *icm_network_header(const struct icm_arrival *in)
{
	return (void *)in->wc->recv_buf.grh;
}

static enum rdma_network_type icm_network(const struct icm_arrival *in)
{
	const union rdma_network_hdr *hdr = icm_network_header(in);

	if (!in->port->is_roce)
		return RDMA_NETWORK_IB;
	if (in->wc->wc->wc_flags & IB_WC_WITH_NETWORK_HDR_TYPE)
		return in->wc->wc->network_hdr_type;
	if (ib_get_rdma_header_version(hdr) == 4)
		return RDMA_NETWORK_IPV4;
	return hdr->ibgrh.next_hdr == IPPROTO_UDP ? RDMA_NETWORK_IPV6 : RDMA_NETWORK_ROCE_V1;
}

/* Returns 0 or -EBADMSG. Either way @in->msg has the type; see icm_parse(). */
int icm_arrival_read(struct icm_arrival *in, struct icm_port *port, struct ib_mad_recv_wc *wc)
{
	bool has_grh = wc->wc->wc_flags & IB_WC_GRH;

	*in = (struct icm_arrival){
		.port = port,
		.wc = wc,
		.mad = (void *)wc->recv_buf.mad,
		.sender.port_num = port->num,
	};
	/* The length should count a GRH too, but a driver that leaves it out must still work. */
	if (icm_parse(in->mad, &in->msg) || wc->wc->byte_len < sizeof(*in->mad))
		return -EBADMSG;
	if (!has_grh && port->is_roce)
		return -EBADMSG;
	in->network = icm_network(in);
	if (has_grh &&
	    ib_get_gids_from_rdma_hdr(icm_network_header(in), in->network, &in->sgid, &in->dgid))
		return -EBADMSG;

	/* A completion has only the low 16 bits of an extended LID. */
	in->slid = wc->wc->slid;
	if (ib_is_opa_gid(&in->sgid) && rdma_cap_opa_ah(port->dev->ibdev, port->num))
		in->slid = opa_get_lid_from_gid(&in->sgid);
	if (port->is_roce || icm_is_routed(&in->sgid, &in->dgid))
		in->sender.gid = in->sgid;
	else
		in->sender.lid = in->slid;
	return 0;
}

bool icm_arrival_is_from(const struct icm_arrival *in, const struct icm_way *way)
{
	const struct icm_sender *expected = &way->other_end;

	if (expected->port_num != in->port->num)
		return false;
	if (expected->lid)
		return expected->lid == in->slid;
	return !memcmp(&expected->gid, &in->sgid, sizeof(in->sgid));
}

static bool icm_gid_is_on(const struct ib_gid_attr *sgid_attr, u16 vlan)
{
	u16 its_vlan = ICM_NO_VLAN;

	return !rdma_read_gid_l2_fields(sgid_attr, &its_vlan, NULL) && its_vlan == vlan;
}

/* The entry of our GID table that a RoCE packet was sent to. */
static const struct ib_gid_attr *icm_arrival_gid(const struct icm_arrival *in)
{
	enum ib_gid_type type = ib_network_to_gid_type(in->network);
	struct ib_device *ibdev = in->port->dev->ibdev;
	const struct ib_wc *wc = in->wc->wc;
	u16 vlan = wc->wc_flags & IB_WC_WITH_VLAN ? wc->vlan_id : ICM_NO_VLAN;
	const struct ib_gid_attr *entry;
	int index;

	entry = rdma_find_gid_by_port(ibdev, &in->dgid, type, in->port->num, NULL);
	if (IS_ERR(entry) || icm_gid_is_on(entry, vlan))
		return entry;

	/* Several VLANs can have one address, as link-local ones do. */
	index = entry->index;
	rdma_put_gid_attr(entry);
	while (++index < ibdev->port_data[in->port->num].immutable.gid_tbl_len) {
		entry = rdma_get_gid_attr(ibdev, in->port->num, index);
		if (IS_ERR(entry))
			continue;
		if (entry->gid_type == type && !memcmp(&entry->gid, &in->dgid, sizeof(in->dgid)) &&
		    icm_gid_is_on(entry, vlan))
			return entry;
		rdma_put_gid_attr(entry);
	}
	return ERR_PTR(-ENOENT);
}

/*
 * After success the caller calls rdma_destroy_ah_attr(). Returns -EAGAIN, and a reference in
 * @awaited, if the next hop towards the sender has yet to answer.
 */
int icm_arrival_reply_address(const struct icm_arrival *in, struct rdma_ah_attr *attr,
			      struct neighbour **awaited)
{
	const union rdma_network_hdr *hdr = icm_network_header(in);
	const struct ib_gid_attr *sgid_attr;
	union ib_gid dgid = in->sgid;
	u32 class_and_flow;
	int err;

	if (!in->port->is_roce)
		return ib_init_ah_attr_from_wc(in->port->dev->ibdev, in->port->num, in->wc->wc,
					       &hdr->ibgrh, attr);

	sgid_attr = icm_arrival_gid(in);
	if (IS_ERR(sgid_attr))
		return PTR_ERR(sgid_attr);
	class_and_flow = in->network == RDMA_NETWORK_IPV4 ?
			 hdr->roce4grh.tos << 20 : be32_to_cpu(hdr->ibgrh.version_tclass_flow);
	memset(attr, 0, sizeof(*attr));
	attr->type = RDMA_AH_ATTR_TYPE_ROCE;
	attr->port_num = in->port->num;
	attr->sl = in->wc->wc->sl;
	rdma_move_grh_sgid_attr(attr, &dgid, class_and_flow & IB_GRH_FLOWLABEL_MASK,
				ICM_HOP_LIMIT_MAX, (u8)(class_and_flow >> 20) & ~INET_ECN_MASK,
				sgid_attr);
	err = icm_route_resolve(attr, awaited);
	if (err)
		rdma_destroy_ah_attr(attr);
	return err;
}

void icm_arrival_drop(const struct icm_arrival *in, enum icm_stat why)
{
	icm_stat(in->port, why);
	trace_icm_drop(in->port->dev->ibdev, in->port->num, &in->msg, why);
}

/* If the message is a request, tells the observer that no listener will see it. */
void icm_arrival_report(const struct icm_arrival *in, enum ib_cm_refusal_cause cause,
			enum ib_cm_rej_reason reason)
{
	u32 *reported = &in->port->reported[in->msg.digest % ICM_DIGESTS];
	union icm_mad *mad = (union icm_mad *)in->mad;
	struct ib_cm_refusal refusal = {
		.cause = cause,
		.reason = reason,
		.device = in->port->dev->ibdev,
		.port = in->port->num,
		.service_id = cpu_to_be64(in->msg.service_id),
	};

	if (!icm_is_request(in->msg.type) || icm_is_gone(in->port->dev))
		return;
	/* Its repeats are refused too, but are the same failure. */
	if (*reported == in->msg.digest)
		return;
	*reported = in->msg.digest;
	if (in->msg.type == ICM_REQ)
		refusal.private_data = IBA_GET_MEM_PTR(CM_REQ_PRIVATE_DATA, &mad->req);
	else
		refusal.private_data = IBA_GET_MEM_PTR(CM_SIDR_REQ_PRIVATE_DATA, &mad->sidr_req);
	if (in->port->is_roce)
		refusal.sgid_attr = icm_arrival_gid(in);
	/* It was sent to an address that we do not have. */
	if (IS_ERR(refusal.sgid_attr))
		return;
	icm_tell_refusal(&refusal);
	if (refusal.sgid_attr)
		rdma_put_gid_attr(refusal.sgid_attr);
}

/* Drops a message for lack of room or of a way back, and reports that. */
void icm_arrival_turn_away(const struct icm_arrival *in, enum ib_cm_refusal_cause cause)
{
	icm_arrival_drop(in, cause == IB_CM_REFUSED_FLOOD ? ICM_OVERFLOW : ICM_NO_ROUTE);
	icm_arrival_report(in, cause, 0);
}

/* Sends @mad once, to the reply address @attr. */
void icm_arrival_answer(const struct icm_arrival *in, const struct rdma_ah_attr *attr,
			const union icm_mad *mad)
{
	struct icm_envelope to = { .qpn = 1, .pkey_index = in->wc->wc->pkey_index };
	struct icm_peer *peer = NULL;

	if (!icm_sends_exceed(in->port, ICM_LIMIT_STRANGERS))
		peer = icm_peer_find(in->port, attr);
	if (!peer) {
		icm_arrival_drop(in, ICM_OVERFLOW);
		return;
	}
	spin_lock_irq(&peer->lock);
	icm_send(peer, mad, &to);
	spin_unlock_irq(&peer->lock);
	icm_peer_put(peer);
}

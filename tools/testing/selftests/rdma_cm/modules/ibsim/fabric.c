// SPDX-License-Identifier: GPL-2.0
/* The switch: finds receivers by LID, and enforces P_Keys and Q_Keys. */
#include "ibsim.h"

#define PKEY_FULL	0x8000
#define QKEY_FROM_QP	0x80000000
#define GRH_VERSION	6
#define GRH_NEXT_BTH	0x1b

static bool same_partition(u16 a, u16 b)
{
	return a & ~PKEY_FULL && !((a ^ b) & ~PKEY_FULL);
}

int ibsim_pkey_index(const struct ibsim_port *port, u16 pkey)
{
	for (int i = 0; i < IBSIM_PKEYS; i++)
		if (same_partition(port->pkeys[i], pkey))
			return i;
	return -ENOENT;
}

/* Two limited members of a partition cannot talk to each other. */
bool ibsim_pkeys_match(u16 a, u16 b)
{
	return same_partition(a, b) && (a | b) & PKEY_FULL;
}

static bool is_visible(const struct ibsim_port *port)
{
	return port->node->remote || (port->up && READ_ONCE(port->node->dev));
}

/* Finds a port that the subnet manager can see. */
struct ibsim_port *ibsim_port_by_gid(const union ib_gid *gid)
{
	for (struct ibsim_port *port = NULL; (port = ibsim_next_port(port));)
		for (int i = 0; i < IBSIM_GIDS; i++)
			if (!memcmp(&port->gids[i], gid, sizeof(*gid)))
				return is_visible(port) ? port : NULL;
	return NULL;
}

/* An OPA GID holds a whole LID, and overrides the one beside it. */
static u32 dlid_of(const struct rdma_ah_attr *ah)
{
	const union ib_gid *dgid = &rdma_ah_read_grh(ah)->dgid;

	if (ibsim_opa && rdma_ah_get_ah_flags(ah) & IB_AH_GRH && ib_is_opa_gid(dgid))
		return opa_get_lid_from_gid(dgid);
	return rdma_ah_get_dlid(ah);
}

bool ibsim_lid_is_remote(u32 lid)
{
	for (struct ibsim_port *port = NULL; (port = ibsim_next_port(port));)
		if (port->lid == lid)
			return port->node->remote;
	return false;
}

static bool carries_traffic(const struct ibsim_port *port)
{
	return port->up && !READ_ONCE(port->blackhole);
}

static bool is_addressed(const struct ibsim_port *port, const struct rdma_ah_attr *ah)
{
	if (port->lid != dlid_of(ah))
		return false;
	return !(rdma_ah_get_ah_flags(ah) & IB_AH_GRH) ||
	       ibsim_port_by_gid(&rdma_ah_read_grh(ah)->dgid) == port;
}

/* The RC or UC QP that the packets of @qp arrive at, if any. */
struct ibsim_qp *ibsim_destination(const struct ibsim_qp *qp)
{
	const struct ibsim_port *from = ibsim_port(qp->ibqp.device, qp->attr.port_num);
	const struct rdma_ah_attr *ah = &qp->attr.ah_attr;
	u16 pkey = from->pkeys[qp->attr.pkey_index];
	struct ibsim_qp *peer;

	lockdep_assert_held(&ibsim_lock);
	if (!carries_traffic(from) || rdma_ah_get_port_num(ah) != from->num)
		return NULL;
	for (struct ibsim_port *port = NULL; (port = ibsim_next_port(port));) {
		if (!is_addressed(port, ah) || !carries_traffic(port))
			continue;
		list_for_each_entry(peer, &port->connected_qps, on_port)
			if (peer->ibqp.qp_num == qp->attr.dest_qp_num &&
			    ibsim_pkeys_match(pkey, port->pkeys[peer->attr.pkey_index]))
				return peer;
	}
	return NULL;
}

static bool is_multicast(const struct ibsim_packet *pkt)
{
	return pkt->dlid >= be16_to_cpu(IB_MULTICAST_LID_BASE) && pkt->dlid <= U16_MAX;
}

static bool qp_accepts(const struct ibsim_qp *qp, const struct ibsim_packet *pkt, int pkey_index)
{
	if (qp->attr.qkey != pkt->qkey)
		return false;
	if (qp->ibqp.qp_type != IB_QPT_GSI && qp->attr.pkey_index != pkey_index)
		return false;
	if (is_multicast(pkt))
		return ibsim_qp_attached(qp, &pkt->grh.dgid);
	return qp->ibqp.qp_num == pkt->dest_qp;
}

/*
 * A completion reports only 16 bits of an extended LID. As with the hfi1 driver, a
 * unicast packet loses its own GRH, and gets one whose source GID has the whole LID.
 */
static void add_extended_grh(struct ibsim_packet *pkt, const struct ibsim_port *to)
{
	pkt->has_grh = true;
	pkt->grh = (struct ib_grh) { .hop_limit = 1, .sgid = to->gids[0], .dgid = to->gids[0] };
	pkt->grh.sgid.global.interface_id = OPA_MAKE_ID(pkt->slid);
}

static void deliver(struct ibsim_port *port, const struct ibsim_packet *pkt)
{
	int index = ibsim_pkey_index(port, pkt->pkey);
	struct ibsim_packet seen = *pkt;
	struct ibsim_qp *qp;

	if (!carries_traffic(port) || index < 0 ||
	    !ibsim_pkeys_match(port->pkeys[index], pkt->pkey))
		return;
	if (pkt->slid > U16_MAX && !is_multicast(pkt))
		add_extended_grh(&seen, port);
	list_for_each_entry(qp, &port->datagram_qps, on_port)
		if (qp_accepts(qp, pkt, index))
			ibsim_qp_receive(qp, &seen, index);
}

void ibsim_forward(const struct ibsim_packet *pkt)
{
	lockdep_assert_held(&ibsim_lock);
	for (struct ibsim_port *port = NULL; (port = ibsim_next_port(port));)
		if (is_multicast(pkt) ? ibsim_mcast_receives(port, &pkt->grh.dgid) :
					port->lid == pkt->dlid)
			deliver(port, pkt);
}

static void add_grh(struct ibsim_packet *pkt, const struct ibsim_port *from,
		    const struct ib_global_route *route)
{
	pkt->has_grh = true;
	pkt->grh = (struct ib_grh) {
		.version_tclass_flow = cpu_to_be32(GRH_VERSION << 28 | route->traffic_class << 20 |
						   route->flow_label),
		.paylen = cpu_to_be16(pkt->len),
		.next_hdr = GRH_NEXT_BTH,
		.hop_limit = route->hop_limit,
		.sgid = from->gids[route->sgid_index],
		.dgid = route->dgid,
	};
}

void ibsim_send(struct ibsim_qp *qp, const struct ib_ud_wr *wr)
{
	struct ibsim_port *from = ibsim_port(qp->ibqp.device, qp->attr.port_num);
	const struct rdma_ah_attr *ah = &to_ibsim_ah(wr->ah)->attr;
	bool gsi = qp->ibqp.qp_type == IB_QPT_GSI;
	struct ibsim_packet pkt = {
		.slid = from->lid,
		.dlid = dlid_of(ah),
		.sl = rdma_ah_get_sl(ah),
		.pkey = from->pkeys[gsi ? wr->pkey_index : qp->attr.pkey_index],
		.src_qp = qp->ibqp.qp_num,
		.dest_qp = wr->remote_qpn,
		.qkey = wr->remote_qkey & QKEY_FROM_QP ? qp->attr.qkey : wr->remote_qkey,
		.sge = wr->wr.sg_list,
		.num_sge = wr->wr.num_sge,
	};

	for (int i = 0; i < pkt.num_sge; i++)
		pkt.len += pkt.sge[i].length;
	if (!carries_traffic(from) || pkt.len > ib_mtu_enum_to_int(IBSIM_MTU))
		return;
	if (rdma_ah_get_ah_flags(ah) & IB_AH_GRH)
		add_grh(&pkt, from, rdma_ah_read_grh(ah));

	if (pkt.dlid == IBSIM_SA_LID)
		ibsim_sa_receive(from, &pkt);
	else
		ibsim_forward(&pkt);
	if (is_multicast(&pkt) || ibsim_lid_is_remote(pkt.dlid))
		ibsim_trunk_send(&pkt);
	ibsim_tap_catch(&pkt);
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * InfiniBand and OPA links. Ports have GIDs of their own; IPoIB, where it is loaded,
 * maps IP addresses to them. Paths and multicast groups come from the SA.
 */
#include <net/if_inet6.h>
#include <rdma/ib_cache.h>

#include "addr/qkey.h"
#include "base/group.h"
#include "base/id.h"
#include "base/link.h"
#include "base/port.h"
#include "base/sockaddr.h"
#include "compat/service.h"
#include "link/common.h"
#include "link/ib.h"
#include "link/ib_path.h"
#include "link/ib_service.h"
#include "link/sa.h"

/* An IPoIB hardware address is a flags byte, a QP number and the GID. */
#define CMA_IPOIB_GID_AT	4

static bool cma_ib_find_gid(struct cma_port *port, const union ib_gid *gid,
			    struct rdma_dev_addr *addr)
{
	const struct ib_gid_attr *attr;

	attr = rdma_find_gid_by_port(port->device, gid, IB_GID_TYPE_IB, port->num, NULL);
	addr->sgid_attr = IS_ERR(attr) ? NULL : attr;
	return addr->sgid_attr;
}

static bool cma_ib_match_ip(struct cma_port *port, struct net_device *ndev,
			    const union cma_addr *ip, struct rdma_dev_addr *addr)
{
	union ib_gid gid;

	if (ndev->type != ARPHRD_INFINIBAND)
		return false;
	memcpy(&gid, ndev->dev_addr + CMA_IPOIB_GID_AT, sizeof(gid));
	return cma_ib_find_gid(port, &gid, addr);
}

static bool cma_ib_match_gid(struct cma_port *port, const union ib_gid *gid, u16 pkey,
			     struct rdma_dev_addr *addr)
{
	if (!cma_ib_find_gid(port, gid, addr))
		return false;
	addr->dev_type = ARPHRD_INFINIBAND;
	addr->bound_dev_if = 0;
	rdma_addr_set_sgid(addr, (union ib_gid *)gid);
	ib_addr_set_pkey(addr, pkey);
	return true;
}

static bool cma_ib_match_self(struct cma_port *port, sa_family_t family, bool active,
			      struct rdma_dev_addr *addr)
{
	union ib_gid gid;
	u16 pkey;

	return (!active || cma_port_is_active(port)) &&
	       !rdma_query_gid(port->device, port->num, 0, &gid) &&
	       !ib_get_cached_pkey(port->device, port->num, 0, &pkey) &&
	       cma_ib_match_gid(port, &gid, pkey, addr);
}

/* The port has @dgid itself, or is active on its subnet. */
static bool cma_ib_reach_gid(struct cma_port *port, const union ib_gid *dgid, u16 pkey,
			     struct rdma_dev_addr *addr)
{
	u32 i, count = port->device->port_data[port->num].immutable.gid_tbl_len;
	union ib_gid gid;
	u16 index;

	if (ib_find_cached_pkey(port->device, port->num, pkey, &index))
		return false;
	if (cma_ib_match_gid(port, dgid, pkey, addr))
		return true;
	if (!cma_port_is_active(port))
		return false;
	for (i = 0; i < count; i++)
		if (!rdma_query_gid(port->device, port->num, i, &gid) &&
		    gid.global.subnet_prefix == dgid->global.subnet_prefix)
			return cma_ib_match_gid(port, &gid, pkey, addr);
	return false;
}

static bool cma_ib_is_up(const struct cma_port *port, struct net *net, int ifindex)
{
	return cma_port_is_active(port);
}

static struct net_device *cma_ib_request_netdev(const struct cma_arrival *at)
{
	if (!at->local.sa.sa_family)
		return NULL;
	return ib_get_net_dev_by_params(at->port->device, at->port->num, at->pkey,
					at->has_path ? &at->gid : NULL, &at->local.sa);
}

static int cma_ib_broadcast_group(struct cma_id *id, struct ib_sa_mcmember_rec *rec)
{
	union ib_gid mgid;

	ib_addr_get_mgid(cma_link_addr(id), &mgid);
	return ib_sa_get_mcmember_rec(id->pub.device, id->pub.port_num, &mgid, rec);
}

static int cma_ib_ipoib_qkey(struct cma_id *id, u32 *qkey)
{
	struct ib_sa_mcmember_rec rec;
	int err = cma_ib_broadcast_group(id, &rec);

	if (!err)
		*qkey = be32_to_cpu(rec.qkey);
	return err;
}

static int cma_ib_adopt_path(struct cma_id *id, struct sa_path_rec *path)
{
	struct sa_path_rec given = *path;

	if (rdma_cap_opa_ah(id->pub.device, id->pub.port_num))
		sa_convert_path_ib_to_opa(path, &given);
	return 0;
}

static u16 cma_ib_pkey(struct cma_id *id)
{
	return ib_addr_get_pkey(cma_link_addr(id));
}

/* ff1x:a01b::/32 is the range from which the SA assigns MGIDs. */
static bool cma_is_sa_mgid(const union cma_addr *addr)
{
	return addr->sa.sa_family == AF_INET6 &&
	       (addr->in6.sin6_addr.s6_addr32[0] & htonl(0xfff0ffff)) == htonl(0xff10a01b);
}

static void cma_ib_group_mgid(struct cma_group *group, union ib_gid *mgid)
{
	const unsigned char *broadcast = cma_link_addr(group->id)->broadcast;
	const union cma_addr *addr = &group->addr;
	char hw_addr[MAX_ADDR_LEN];

	if (cma_addr_is_deviceless(addr)) {
		/* The SA makes up a new group. */
		memset(mgid, 0, sizeof(*mgid));
		return;
	}
	if (cma_addr_is_ib(addr) || cma_is_sa_mgid(addr)) {
		cma_addr_to_gid(addr, mgid);
		return;
	}

	if (addr->sa.sa_family == AF_INET6)
		ipv6_ib_mc_map(&addr->in6.sin6_addr, broadcast, hw_addr);
	else
		ip_ib_mc_map(addr->in.sin_addr.s_addr, broadcast, hw_addr);
	memcpy(mgid, hw_addr + CMA_IPOIB_GID_AT, sizeof(*mgid));
	/* A signature of its own keeps the UDP space apart from IPoIB's groups. */
	if (group->id->pub.ps == RDMA_PS_UDP)
		mgid->raw[3] = 0x01;
}

static int cma_ib_group_callback(int status, struct ib_sa_multicast *sa)
{
	cma_group_report(sa->context, status, &sa->rec);
	return 0;
}

/* A new group is modelled on IPoIB's broadcast group. */
static int cma_ib_join(struct cma_group *group)
{
	ib_sa_comp_mask mask = IB_SA_MCMEMBER_REC_JOIN_STATE | IB_SA_MCMEMBER_REC_PORT_GID |
			       IB_SA_MCMEMBER_REC_MGID | IB_SA_MCMEMBER_REC_QKEY |
			       IB_SA_MCMEMBER_REC_PKEY | IB_SA_MCMEMBER_REC_TRAFFIC_CLASS |
			       IB_SA_MCMEMBER_REC_FLOW_LABEL | IB_SA_MCMEMBER_REC_SL;
	struct cma_id *id = group->id;
	struct ib_sa_mcmember_rec rec;
	int err = cma_ib_broadcast_group(id, &rec);

	if (!err && !READ_ONCE(id->qkey))
		err = cma_qkey_default(id);
	if (err)
		return err;

	/* To talk to IPoIB itself, a group must match its broadcast group in full. */
	if (id->pub.ps == RDMA_PS_IPOIB)
		mask |= IB_SA_MCMEMBER_REC_HOP_LIMIT | IB_SA_MCMEMBER_REC_MTU |
			IB_SA_MCMEMBER_REC_MTU_SELECTOR | IB_SA_MCMEMBER_REC_RATE |
			IB_SA_MCMEMBER_REC_RATE_SELECTOR;
	cma_ib_group_mgid(group, &rec.mgid);
	rdma_addr_get_sgid(cma_link_addr(id), &rec.port_gid);
	rec.join_state = group->join_state;
	rec.pkey = cpu_to_be16(cma_ib_pkey(id));
	rec.qkey = cpu_to_be32(READ_ONCE(id->qkey));

	group->gid_type = IB_GID_TYPE_IB;
	group->sa = ib_sa_join_multicast(&cma_sa_client, id->pub.device, id->pub.port_num, &rec,
					 mask, GFP_KERNEL, cma_ib_group_callback, group);
	return PTR_ERR_OR_ZERO(group->sa);
}

static void cma_ib_leave(struct cma_group *group)
{
	ib_sa_free_multicast(group->sa);
}

const struct cma_link_ops cma_ib_link = {
	.name = "infiniband",
	.match_ip = cma_ib_match_ip,
	.match_gid = cma_ib_match_gid,
	.match_self = cma_ib_match_self,
	.reach_gid = cma_ib_reach_gid,
	.is_up = cma_ib_is_up,
	.request_netdev = cma_ib_request_netdev,
	.resolve_route = cma_ib_resolve_route,
	.resolve_service = CMA_IB_RESOLVE_SERVICE,
	.adopt_path = cma_ib_adopt_path,
	.read_gids = cma_link_addr_gids,
	.pkey = cma_ib_pkey,
	.ipoib_qkey = cma_ib_ipoib_qkey,
	.join = cma_ib_join,
	.leave = cma_ib_leave,
};

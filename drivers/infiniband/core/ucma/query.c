// SPDX-License-Identifier: GPL-2.0-only
/* Reading an id's addresses and paths. Under the handler lock, no event can change them. */
#include <rdma/ib.h>
#include <rdma/ib_marshall.h>

#include "ucma.h"

static u16 ucma_put_addr(void *to, size_t room, const struct sockaddr_storage *addr)
{
	size_t size = rdma_addr_size((const struct sockaddr *)addr);

	memcpy(to, addr, min(size, room));
	return size;
}

static void ucma_put_route(struct rdma_ucm_query_route_resp *resp, struct rdma_cm_id *cm_id)
{
	struct ib_user_path_rec *first = &resp->ib_route[0];
	struct rdma_route *route = &cm_id->route;
	int i;

	resp->node_guid = (__force u64)cm_id->device->node_guid;
	resp->ibdev_index = cm_id->device->index;
	resp->port_num = cm_id->port_num;
	resp->num_paths = cma_user_paths(cm_id);
	for (i = 0; i < resp->num_paths; i++)
		ib_copy_path_rec_to_user(&resp->ib_route[i], &route->path_rec[i]);
	if (resp->num_paths)
		return;
	/* The library reads the GIDs here even before there is a path. */
	rdma_read_gids(cm_id, (union ib_gid *)first->sgid, (union ib_gid *)first->dgid);
	first->pkey = cpu_to_be16(cma_user_pkey(cm_id));
}

int ucma_query_route(struct ucma_call *call)
{
	struct rdma_cm_id *cm_id = call->cm_id;
	struct rdma_ucm_query_route_resp *resp;

	resp = ucma_reply(call, call->in.query_route.response, sizeof(*resp));
	ucma_put_addr(&resp->src_addr, sizeof(resp->src_addr), &cm_id->route.addr.src_addr);
	ucma_put_addr(&resp->dst_addr, sizeof(resp->dst_addr), &cm_id->route.addr.dst_addr);
	if (cm_id->device)
		ucma_put_route(resp, cm_id);
	return 0;
}

/* The part that ADDR and GID have in common. Without a device it stays zero. */
static struct rdma_ucm_query_addr_resp *ucma_addr_reply(struct ucma_call *call)
{
	struct rdma_cm_id *cm_id = call->cm_id;
	struct rdma_ucm_query_addr_resp *resp;

	if (call->out_len < offsetof(struct rdma_ucm_query_addr_resp, ibdev_index))
		return NULL;
	resp = ucma_reply(call, call->in.query.response, sizeof(*resp));
	if (cm_id->device) {
		resp->pkey = (__force u16)htons(ib_addr_get_pkey(&cm_id->route.addr.dev_addr));
		resp->port_num = cm_id->port_num;
		resp->ibdev_index = cm_id->device->index;
		resp->node_guid = (__force u64)cm_id->device->node_guid;
	}
	return resp;
}

static int ucma_query_addr(struct ucma_call *call)
{
	struct rdma_ucm_query_addr_resp *resp = ucma_addr_reply(call);
	struct rdma_addr *addr = &call->cm_id->route.addr;

	if (!resp)
		return -ENOSPC;
	resp->src_size = ucma_put_addr(&resp->src_addr, sizeof(resp->src_addr), &addr->src_addr);
	resp->dst_size = ucma_put_addr(&resp->dst_addr, sizeof(resp->dst_addr), &addr->dst_addr);
	return 0;
}

/* One end as an AF_IB address, whatever its own family. */
static u16 ucma_put_gid(void *to, struct rdma_cm_id *cm_id, struct sockaddr_storage *addr,
			const union ib_gid *gid, u16 pkey)
{
	struct sockaddr_ib *sib = to;

	if (addr->ss_family == AF_IB)
		return ucma_put_addr(sib, sizeof(*sib), addr);
	sib->sib_family = AF_IB;
	sib->sib_pkey = (__force __be16)pkey;
	sib->sib_sid = rdma_get_service_id(cm_id, (struct sockaddr *)addr);
	memcpy(&sib->sib_addr, gid, sizeof(*gid));
	return sizeof(*sib);
}

static int ucma_query_gid(struct ucma_call *call)
{
	struct rdma_ucm_query_addr_resp *resp = ucma_addr_reply(call);
	struct rdma_cm_id *cm_id = call->cm_id;
	struct rdma_addr *addr = &cm_id->route.addr;
	union ib_gid sgid, dgid;

	if (!resp)
		return -ENOSPC;
	rdma_read_gids(cm_id, &sgid, &dgid);
	resp->src_size = ucma_put_gid(&resp->src_addr, cm_id, &addr->src_addr, &sgid, resp->pkey);
	resp->dst_size = ucma_put_gid(&resp->dst_addr, cm_id, &addr->dst_addr, &dgid, resp->pkey);
	return 0;
}

struct ucma_wire_path {
	__be64 service_id;
	union ib_gid dgid, sgid;
	__be16 dlid, slid;
	__be32 raw_flow_hops;
	u8 traffic_class, reversible_paths;
	__be16 pkey, qos_sl;
	u8 mtu, rate, life, preference;
} __packed;

/*
 * Writes what ib_sa_pack_path() does to a zeroed record. The library asks for every route,
 * and that function's walk of a table is a tenth of what resolving one costs.
 */
static void ucma_pack_path(const struct sa_path_rec *path, struct ucma_wire_path *to)
{
	to->service_id = path->service_id;
	to->dgid = path->dgid;
	to->sgid = path->sgid;
	to->dlid = path->ib.dlid;
	to->slid = path->ib.slid;
	to->raw_flow_hops = cpu_to_be32((u32)path->ib.raw_traffic << 31 | path->hop_limit |
					(be32_to_cpu(path->flow_label) & GENMASK(19, 0)) << 8);
	to->traffic_class = path->traffic_class;
	to->reversible_paths = path->reversible << 7 | (path->numb_path & GENMASK(6, 0));
	to->pkey = path->pkey;
	to->qos_sl = cpu_to_be16(be16_to_cpu(path->qos_class) << 4 | (path->sl & GENMASK(3, 0)));
	to->mtu = path->mtu_selector << 6 | (path->mtu & GENMASK(5, 0));
	to->rate = path->rate_selector << 6 | (path->rate & GENMASK(5, 0));
	to->life = path->packet_life_time_selector << 6 | (path->packet_life_time & GENMASK(5, 0));
	to->preference = path->preference;
}

/* The full count, and as many records as fit, in their wire format. */
static int ucma_query_path(struct ucma_call *call)
{
	struct rdma_route *route = &call->cm_id->route;
	struct rdma_ucm_query_path_resp *resp;
	struct sa_path_rec path;
	size_t i, count;

	if (call->out_len < sizeof(*resp))
		return -ENOSPC;
	count = min_t(size_t, route->num_pri_alt_paths,
		      (call->out_len - sizeof(*resp)) / sizeof(resp->path_data[0]));
	resp = ucma_reply(call, call->in.query.response, struct_size(resp, path_data, 2));
	call->reply_len = struct_size(resp, path_data, count);
	resp->num_paths = route->num_pri_alt_paths;
	for (i = 0; i < count; i++) {
		/* The ABI has no OPA records; any other kind passes through. */
		path = route->path_rec[i];
		sa_convert_path_opa_to_ib(&path, &route->path_rec[i]);
		ucma_pack_path(&path, (void *)resp->path_data[i].path_rec);
		resp->path_data[i].flags = UCMA_PATH_FLAGS;
	}
	return 0;
}

int ucma_query(struct ucma_call *call)
{
	u32 option = call->in.query.option;
	int err;

	if (option == RDMA_USER_CM_QUERY_ADDR)
		err = ucma_query_addr(call);
	else if (option == RDMA_USER_CM_QUERY_GID)
		err = ucma_query_gid(call);
	else if (option == RDMA_USER_CM_QUERY_PATH)
		err = ucma_query_path(call);
	else
		err = ucma_query_service(call);
	return err;
}

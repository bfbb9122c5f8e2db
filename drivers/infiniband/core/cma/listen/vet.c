// SPDX-License-Identifier: GPL-2.0-only
/* Finding a request's listener, checking the peer's claims, and recording why one is refused. */
#include "addr/claim.h"
#include "addr/ip.h"
#include "addr/loopback.h"
#include "addr/netdev.h"
#include "addr/portspace.h"
#include "diag/explain.h"
#include "listen/vet.h"

static bool cma_request_has_ip(const struct cma_request *req)
{
	return req->at.local.sa.sa_family;
}

bool cma_request_is_loopback(const struct cma_request *req)
{
	return cma_addr_is_deviceless(&req->at.local) || cma_addr_is_deviceless(&req->remote);
}

struct cma_why cma_request_facts(const struct cma_request *req)
{
	return (struct cma_why){
		.status = -ECONNREFUSED,
		.src = cma_request_has_ip(req) ? &req->at.local : NULL,
		.dst = &req->remote,
		.port = req->at.port,
		.ifindex = req->ndev ? req->ndev->ifindex : 0,
	};
}

int cma_refuse(struct cma_id *listener, const struct cma_request *req, enum rdma_cm_reason reason,
	       u32 value, const struct net_device *other)
{
	struct cma_why why = cma_request_facts(req);

	why.reason = reason;
	why.value = value;
	why.other = other ? other->name : NULL;
	return cma_record(req->net, listener, &why);
}

/* The record is the namespace's, which must not learn the name of another's device. */
int cma_refuse_hidden(struct cma_id *listener, const struct cma_request *req)
{
	struct cma_why why = cma_request_facts(req);

	why.reason = RDMA_CM_R_DEVICE_HIDDEN;
	why.port = NULL;
	return cma_record(NULL, listener, &why);
}

/* With several NICs on one subnet, ARP may have led the peer to the wrong one. */
int cma_refuse_misdirected(struct cma_id *listener, const struct cma_request *req,
			   enum rdma_cm_reason otherwise)
{
	struct net_device *owner = NULL;
	int err;

	rcu_read_lock();
	if (cma_request_has_ip(req) && !cma_request_is_loopback(req))
		owner = cma_netdev_with_addr(req->net, &req->at.local);
	if (owner && owner != req->ndev)
		err = cma_refuse(listener, req, RDMA_CM_R_WRONG_DEVICE, 0, owner);
	else
		err = cma_refuse(listener, req, otherwise, 0, NULL);
	rcu_read_unlock();
	return err;
}

static bool cma_listens_for(struct cma_id *id, const void *arg)
{
	const struct cma_request *req = arg;
	const union cma_addr *addr = cma_src(id);

	if (cma_state(id) != CMA_ID_LISTEN || (id->port && id->pub.device != req->at.port->device))
		return false;
	if (cma_addr_is_ib(addr)) {
		bool same_gid = !memcmp(&addr->ib.sib_addr, &req->at.gid, sizeof(req->at.gid));

		if (!id->port)
			return same_gid || cma_addr_is_deviceless(addr);
		return id->port == req->at.port && (same_gid || !id->port->link->needs_netdev);
	}
	if (!cma_request_has_ip(req))
		return false;
	if (cma_addr_is_deviceless(addr))
		return !cma_test(id, CMA_F_AFONLY) ||
		       addr->sa.sa_family == req->at.local.sa.sa_family;
	return cma_addr_identical(addr, &req->at.local);
}

/* Our answers must leave the way that the request came. */
static int cma_request_check_route(struct cma_id *listener, const struct cma_request *req)
{
	struct net_device *ndev = req->ndev;
	int back, err = 0;

	if (!ndev)
		return cma_refuse_misdirected(listener, req, RDMA_CM_R_NO_RDMA_DEVICE);

	rcu_read_lock();
	if (!(ndev->flags & IFF_UP) || cma_ip_out_netdev(req->net, &req->at.local, &req->remote,
							 ndev->ifindex) != ndev->ifindex) {
		back = cma_ip_out_netdev(req->net, &req->at.local, &req->remote, 0);
		err = cma_refuse(listener, req, RDMA_CM_R_RETURN_ROUTE, 0,
				 dev_get_by_index_rcu(req->net, back));
	}
	rcu_read_unlock();
	return err;
}

/* For a protocol that shares its listens, and takes the addresses on the peer's word. */
int cma_request_vet(struct cma_id *listener, const struct cma_request *req)
{
	bool by_ip = !cma_addr_is_ib(cma_src(listener));
	bool loopback = by_ip && cma_request_is_loopback(req);
	struct cma_ends ends = {
		.net = req->net,
		.src = &req->at.local,
		.dst = &req->remote,
		.ps = be64_to_cpu(req->sid) >> CMA_SID_PORT_BITS,
	};

	if ((loopback || cma_addr_is_loopback(cma_src(listener))) &&
	    !cma_loopback_is_genuine(&ends, req->path))
		return cma_refuse(listener, req, RDMA_CM_R_LOOPBACK_ONLY, 0, NULL);
	if (!by_ip || loopback)
		return 0;
	/* IPoIB names a netdev whatever the address, and this one may be another host's by now. */
	if (req->ndev && cma_is_floating(listener) &&
	    !cma_ip_is_local(req->net, req->ndev->ifindex, &req->at.local))
		return cma_refuse(listener, req, RDMA_CM_R_ADDR_NOT_LOCAL, 0, NULL);
	return cma_request_check_route(listener, req);
}

/* The largest MTU that our port takes, if the request's path has a larger one; else 0. */
enum ib_mtu cma_request_mtu_limit(const struct cma_request *req)
{
	const struct cma_link_ops *link = req->at.port->link;
	enum ib_mtu limit;

	if (!req->path || !req->ndev || !link->max_mtu)
		return 0;
	limit = link->max_mtu(req->ndev);
	return cma_path_mtu(req->path) && req->path->mtu > limit ? limit : 0;
}

/* Records a request whose MTU is too large. @status is 0 if it was taken all the same. */
void cma_request_note_mtu(struct cma_id *listener, const struct cma_request *req, int status)
{
	struct cma_why why = cma_request_facts(req);

	why.reason = RDMA_CM_R_MTU_MISMATCH;
	why.status = status;
	why.value = cma_path_mtu(req->path);
	why.limit = cma_mtu_bytes(cma_request_mtu_limit(req));
	cma_record(NULL, listener, &why);
}

/* The listener for a request by its service ID, held, or NULL. */
struct cma_listener *cma_request_listener(const struct cma_request *req)
{
	u64 sid = be64_to_cpu(req->sid);
	struct cma_listener *listener;
	struct cma_id *id;

	if (req->header_err == -EINVAL)
		return NULL;
	id = cma_ps_find(req->net, sid >> CMA_SID_PORT_BITS, sid, cma_listens_for, req);
	if (!id)
		return NULL;
	listener = cma_listener_get(id);
	cma_id_put(id);
	return listener;
}

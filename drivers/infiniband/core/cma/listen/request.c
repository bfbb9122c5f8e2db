// SPDX-License-Identifier: GPL-2.0-only
/* Incoming requests: from a protocol to a listener's accept queue. */
#include "addr/attach.h"
#include "addr/loopback.h"
#include "base/id.h"
#include "base/link.h"
#include "base/netns.h"
#include "base/owner.h"
#include "base/port.h"
#include "base/proto.h"
#include "base/sockaddr.h"
#include "conn/conn.h"
#include "diag/counters.h"
#include "diag/explain.h"
#include "diag/trace.h"
#include "diag/why.h"
#include "listen/listener.h"
#include "listen/queue.h"
#include "listen/request.h"
#include "listen/vet.h"

/* The child's link, as the port of arrival describes it. */
static bool cma_request_source(const struct cma_request *req, bool by_gid,
			       struct cma_source *source)
{
	const struct cma_link_ops *link = req->at.port->link;
	bool loopback = cma_request_is_loopback(req), found;

	*source = (struct cma_source){ .port = req->at.port, .addr.net = req->net };
	if (req->ndev && (link->needs_netdev || !(by_gid || loopback)))
		rdma_copy_src_l2_addr(&source->addr, req->ndev);

	rcu_read_lock();
	if (by_gid || loopback)
		found = !link->match_gid ||
			link->match_gid(req->at.port, &req->at.gid, req->at.pkey, &source->addr);
	else
		found = link->match_ip(req->at.port, req->ndev, &req->at.local, &source->addr);
	rcu_read_unlock();
	if (!found)
		return false;

	if (req->path)
		rdma_addr_set_dgid(&source->addr, (union ib_gid *)&req->path->dgid);
	cma_device_get(req->at.port->owner);
	return true;
}

static void cma_request_keep(struct cma_request *req, struct cma_pending *kept, bool by_gid)
{
	struct cma_conn *conn = kept->conn;
	u8 header_len = by_gid ? 0 : conn->proto->header_len;

	kept->local = req->at.local;
	kept->remote = req->remote;
	kept->sid = req->sid;
	kept->qp_type = req->qp_type;
	kept->loopback = !by_gid && cma_request_is_loopback(req);
	kept->peer_was_seen = false;
	kept->tries = 0;
	kept->nr_paths = 0;
	if (req->path)
		kept->paths[kept->nr_paths++] = *req->path;
	if (req->path && req->alt_path)
		kept->paths[kept->nr_paths++] = *req->alt_path;

	/* Only an AF_IB listener sees the IP header. */
	req->news.type = RDMA_CM_EVENT_CONNECT_REQUEST;
	req->news.param.private_data += header_len;
	req->news.param.private_data_len -= header_len;
	cma_conn_store(conn, &req->news);
	conn->shares_qp = req->qp_type == IB_QPT_XRC_TGT;
	conn->facts.peer_qpn = req->news.param.qp_num;
	conn->facts.path_mtu = cma_path_mtu(req->path);
	conn->facts.port_mtu = cma_mtu_bytes(cma_request_mtu_limit(req));
	conn->request_repeat_ms = req->request_repeat_ms;
	conn->accept_repeat_ms = req->accept_repeat_ms;
	conn->lower = req->lower;
	req->adopt(conn);
}

/* The owner is charged before anything is allocated. Consumes @source if it succeeds. */
static int cma_request_queue(struct cma_listener *listener, struct cma_request *req,
			     const struct cma_source *source)
{
	struct cma_why why = cma_request_facts(req);
	struct cma_id *id = listener->id;
	struct cma_pending *kept;
	struct cma_conn *conn;
	bool held;

	why.status = cma_queue_reserve(listener, &why, &held);
	if (why.status)
		return cma_record(NULL, id, &why);

	kept = kmalloc(sizeof(*kept), GFP_KERNEL | __GFP_NOWARN);
	conn = kept ? cma_alloc_for(&id->owner, sizeof(*conn)) : NULL;
	if (!conn) {
		kfree(kept);
		cma_queue_unreserve(listener);
		why.reason = RDMA_CM_R_NO_MEMORY;
		why.status = -ENOMEM;
		return cma_record(NULL, id, &why);
	}

	cma_conn_setup(conn, id, req->at.port, cma_port_proto(req->at.port, req->qp_type),
		       listener->ops->notify);
	kept->conn = conn;
	kept->source = *source;
	cma_request_keep(req, kept, cma_addr_is_ib(cma_src(id)));
	if (held)
		cma_pending_note_held(kept);
	cma_queue_add(listener, kept);
	return 0;
}

static int cma_request_admit(struct cma_listener *listener, struct cma_request *req)
{
	enum ib_mtu mtu_limit = cma_request_mtu_limit(req);
	struct cma_id *id = listener->id;
	bool by_gid = cma_addr_is_ib(cma_src(id));
	struct cma_source source;
	int err;

	if (!rdma_dev_access_netns(req->at.port->device, cma_id_net(id)))
		return cma_refuse_hidden(id, req);
	if (cma_state(id) != CMA_ID_LISTEN || !cma_may_use(id, req->at.port))
		return cma_refuse(id, req, RDMA_CM_R_NO_LISTENER, 0, NULL);
	trace_cm_req_handler(id, req->qp_type);
	if (id->pub.qp_type && id->pub.qp_type != req->qp_type)
		return cma_refuse(id, req, RDMA_CM_R_QP_TYPE_MISMATCH, req->qp_type, NULL);
	/* Small messages would work, so we refuse only if the administrator has asked for that. */
	if (mtu_limit && READ_ONCE(cma_net(req->net)->strict_mtu)) {
		cma_request_note_mtu(id, req, IB_CM_REJ_INVALID_MTU);
		req->refuse_mtu(req->lower, mtu_limit);
		return -EMSGSIZE;
	}
	/* With no path to say otherwise, the child has its listener's address and partition. */
	if (by_gid && !req->path && !cma_addr_is_deviceless(cma_src(id)))
		req->at.pkey = ntohs(cma_src(id)->ib.sib_pkey);
	if (!cma_request_source(req, by_gid, &source))
		return cma_refuse_misdirected(id, req, RDMA_CM_R_NO_GID);

	cma_count_port(req->net, req->at.port, RDMA_CM_C_REQUESTS);
	err = cma_request_queue(listener, req, &source);
	if (err)
		cma_source_put(&source);
	else if (mtu_limit)
		cma_request_note_mtu(id, req, 0);
	return err;
}

static int cma_request_dispatch(struct cma_request *req)
{
	struct cma_listener *listener = cma_request_listener(req);
	int err;

	if (!listener)
		return cma_refuse_misdirected(NULL, req, req->header_err ? RDMA_CM_R_BAD_HEADER :
									   RDMA_CM_R_NO_LISTENER);
	err = cma_request_vet(listener->id, req);
	if (!err)
		err = cma_request_admit(listener, req);
	cma_listener_put(listener);
	return err;
}

static void cma_request_set_scope(struct cma_request *req)
{
	if (req->ndev) {
		cma_addr_set_scope(&req->at.local, req->ndev->ifindex);
		cma_addr_set_scope(&req->remote, req->ndev->ifindex);
	}
}

/* With no netdev to say otherwise: the initial one, unless the device is another's alone. */
static struct net *cma_request_net(const struct cma_request *req)
{
	struct ib_device *device = req->at.port->device;

	if (req->ndev)
		return dev_net(req->ndev);
	return rdma_dev_access_netns(device, &init_net) ? &init_net :
							  read_pnet(&device->coredev.rdma_net);
}

/*
 * For a protocol, in the lower layer's callback. It waits for no client. 0: the core has
 * taken the lower id. Otherwise it is still the lower layer's, to be refused with this.
 */
int cma_request(struct cma_request *req)
{
	struct cma_id *id;
	int err;

	cma_request_set_scope(req);
	if (req->listener) {
		id = req->listener->id;
		req->net = cma_id_net(id);
		if (!req->ndev)
			return cma_refuse(id, req, RDMA_CM_R_ADDR_NOT_LOCAL, 0, NULL);
		cma_loopback_restore(req->net, id->pub.ps, &req->at.local, &req->remote);
		return cma_request_admit(req->listener, req);
	}

	rcu_read_lock();
	req->net = maybe_get_net(cma_request_net(req));
	rcu_read_unlock();
	if (!req->net)
		return -ENODEV;
	err = cma_request_dispatch(req);
	put_net(req->net);
	return err;
}

/*
 * Records a request that the lower layer has turned away by itself. Only @req's arrival, netdev,
 * service ID and addresses count. Under RCU.
 */
void cma_request_missed(struct cma_request *req, enum rdma_cm_reason reason, int status)
{
	struct cma_why why = cma_request_facts(req);
	struct cma_listener *listener;

	req->net = maybe_get_net(cma_request_net(req));
	if (!req->net)
		return;
	cma_request_set_scope(req);
	why.reason = reason;
	why.status = status;
	listener = cma_request_listener(req);
	if (!rdma_dev_access_netns(req->at.port->device, req->net)) {
		why.reason = RDMA_CM_R_DEVICE_HIDDEN;
		why.port = NULL;
	}
	cma_record(req->net, listener ? listener->id : NULL, &why);
	if (listener)
		cma_listener_put(listener);
	put_net(req->net);
}

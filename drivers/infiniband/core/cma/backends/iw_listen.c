// SPDX-License-Identifier: GPL-2.0-only
/* The passive side of the IW CM. Each listen is one id's own, so it knows its listener. */
#include "backends.h"

static void cma_iw_adopt(struct cma_id *child)
{
	struct iw_cm_id *lower = child->lower;

	/* Whatever the listener's, the port is a TCP one. */
	child->pub.ps = RDMA_PS_TCP;
	lower->context = child;
	lower->cm_handler = cma_iw_callback;
	if (child->owner.pid && cma_iw_socket_is_open(child))
		set_bit(CMA_F_HOST_SOCKET, &child->flags);
}

/* A dual-stack listener hears of IPv4 peers in mapped form; children get plain IPv4. */
static void cma_iw_read_addr(union cma_addr *ip, const struct sockaddr_storage *from)
{
	union cma_addr addr;

	cma_addr_copy(&addr, (const struct sockaddr *)from);
	cma_addr_to_ip(&addr, ip);
}

/* The event names only the device. Prefer the port that serves the netdev; under RCU. */
static struct cma_port *cma_iw_request_port(const struct cma_request *req, struct cma_port *first)
{
	struct cma_device *dev = first->owner;
	struct cma_port *port;

	for (port = dev->ports; req->ndev && port < dev->ports + dev->nr_ports; port++)
		if (port->conn == &cma_iw_conn && cma_port_has_ip(port, req->ndev, &req->local))
			return port;
	return first;
}

/* A peer of ours that dialled the loopback address may have gone by a real one. */
static void cma_iw_restore_loopback(struct cma_request *req)
{
	struct cma_id *origin;

	if (!cma_addr_equal(&req->local, &req->remote))
		return;
	req->sid = rdma_get_service_id(&req->listener->pub, &req->local.sa);
	origin = cma_request_origin(req, cma_id_net(req->listener), false);
	if (!origin)
		return;
	cma_addr_to_ip(cma_dst(origin), &req->local);
	cma_addr_to_ip(cma_src(origin), &req->remote);
	cma_id_put(origin);
}

/* The listener's teardown destroys the listen first, which waits for this call. */
static int cma_iw_request(struct iw_cm_id *lower, struct iw_cm_event *event)
{
	struct cma_request req = {
		.lower = lower,
		.listener = lower->context,
		.qp_type = IB_QPT_RC,
		.adopt = cma_iw_adopt,
	};
	struct cma_port *first = cma_port_get(lower->device, 0);
	int ret;

	if (!first)
		return -ENODEV;
	cma_iw_read_param(&req.event.param.conn, event);
	cma_iw_read_addr(&req.local, &event->local_addr);
	cma_iw_read_addr(&req.remote, &event->remote_addr);

	rcu_read_lock();
	req.ndev = cma_netdev_with_addr(cma_id_net(req.listener), &req.local);
	dev_hold(req.ndev);
	req.port = cma_iw_request_port(&req, first);
	rcu_read_unlock();

	cma_iw_restore_loopback(&req);
	ret = cma_request(&req);
	dev_put(req.ndev);
	cma_device_put(first->owner);
	return ret;
}

void *cma_iw_listen(struct cma_id *id, struct ib_device *device)
{
	struct iw_cm_id *lower = iw_create_cm_id(device, cma_iw_request, id);
	int err;

	if (IS_ERR(lower))
		return lower;
	cma_iw_set_options(lower, id);
	lower->afonly = cma_test(id, CMA_F_AFONLY);
	cma_addr_to_ip(cma_src(id), (union cma_addr *)&lower->local_addr);
	err = iw_cm_listen(lower, id->backlog);
	if (!err)
		return lower;
	iw_destroy_cm_id(lower);
	return ERR_PTR(err);
}

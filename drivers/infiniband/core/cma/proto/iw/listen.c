// SPDX-License-Identifier: GPL-2.0-only
/* The passive side of the IW CM. Each listen is one listener's own, and knows it. */
#include "addr/netdev.h"
#include "addr/source.h"
#include "base/id.h"
#include "base/port.h"
#include "base/proto.h"
#include "base/sockaddr.h"
#include "listen/request.h"
#include "proto/iw/event.h"
#include "proto/iw/listen.h"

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
		if (port->proto == first->proto && cma_port_has_ip(port, req->ndev, &req->at.local))
			return port;
	return first;
}

/* The listener destroys the listen before it goes, which waits for this call. */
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
	cma_iw_read_param(&req.news.param, event);
	cma_iw_read_addr(&req.at.local, &event->local_addr);
	cma_iw_read_addr(&req.remote, &event->remote_addr);

	rcu_read_lock();
	req.ndev = cma_netdev_with_addr(cma_id_net(req.listener->id), &req.at.local);
	dev_hold(req.ndev);
	req.at.port = cma_iw_request_port(&req, first);
	rcu_read_unlock();

	ret = cma_request(&req);
	dev_put(req.ndev);
	cma_device_put(first->owner);
	return ret;
}

void *cma_iw_listen(struct ib_device *device, const struct cma_listen_param *param)
{
	struct iw_cm_id *lower = iw_create_cm_id(device, cma_iw_request, param->listener);
	int err;

	if (IS_ERR(lower))
		return lower;
	cma_iw_set_tos(lower, param->tos);
	lower->afonly = param->afonly;
	cma_addr_to_ip(param->addr, (union cma_addr *)&lower->local_addr);
	err = iw_cm_listen(lower, param->backlog);
	if (!err)
		return lower;
	iw_destroy_cm_id(lower);
	return ERR_PTR(err);
}

void cma_iw_unlisten(void *lower)
{
	iw_destroy_cm_id(lower);
}

// SPDX-License-Identifier: GPL-2.0-only
/* Which ports an id may use, and tying it to one. */
#include "addr/attach.h"
#include "base/id.h"
#include "base/port.h"
#include "base/proto.h"
#include "base/restrict.h"
#include "diag/explain.h"
#include "diag/trace.h"

/*
 * Whether the id's namespace can see the port, and its client allows it. Every path by
 * which an id comes to a port asks this, and asks nothing weaker.
 */
bool cma_may_use(struct cma_id *id, const struct cma_port *port)
{
	if (!rdma_dev_access_netns(port->device, cma_id_net(id)))
		return false;
	if (id->only_kind && id->only_kind != port->kind)
		return false;
	return cma_restriction_allows(id, port);
}

/* Gives the id the port that it keeps until it is destroyed, and consumes @source. */
int cma_attach(struct cma_id *id, struct cma_source *source)
{
	struct cma_port *port = source->port;
	int err;

	lockdep_assert_held(&id->lock);

	spin_lock(&port->lock);
	if (cma_port_is_leaving(port)) {
		spin_unlock(&port->lock);
		err = cma_explain(id, RDMA_CM_R_DEVICE_REMOVED, -ENODEV, .port = port);
		cma_source_put(source);
		return err;
	}
	source->addr.transport = port->transport;
	*cma_link_addr(id) = source->addr;
	id->proto = cma_port_proto(port, id->pub.qp_type);
	id->pub.port_num = port->num;
	WRITE_ONCE(id->pub.device, port->device);
	/* Pairs with the readers that take no lock, and test this field. */
	smp_store_release(&id->port, port);
	list_add_tail(&id->port_node, &port->ids);
	spin_unlock(&port->lock);

	cma_view_add(&id->view);
	trace_cm_id_attach(id);
	return 0;
}

void cma_detach(struct cma_id *id)
{
	struct cma_source source = { .port = id->port };

	if (!source.port)
		return;
	spin_lock(&source.port->lock);
	list_del(&id->port_node);
	spin_unlock(&source.port->lock);
	source.addr.sgid_attr = cma_link_addr(id)->sgid_attr;
	cma_source_put(&source);
}

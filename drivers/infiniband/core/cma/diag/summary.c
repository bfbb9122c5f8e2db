// SPDX-License-Identifier: GPL-2.0-only
/* Copying what netlink shows of an id. */
#include "base/id.h"
#include "base/port.h"
#include "diag/summary.h"

void cma_name_netdev(struct net *net, int ifindex, char *name)
{
	struct net_device *ndev;

	rcu_read_lock();
	ndev = dev_get_by_index_rcu(net, ifindex);
	strscpy(name, ndev ? ndev->name : "", IFNAMSIZ);
	rcu_read_unlock();
}

void cma_name_port(const struct cma_port *port, struct cma_summary *summary)
{
	strscpy(summary->device, port->device->name, sizeof(summary->device));
	summary->port = port->num;
}

/*
 * Takes no lock of the id's, so that a listing never waits for a handshake; fields
 * that are changing may be half new. The id must not be past its teardown.
 */
void cma_summarize(struct cma_id *id, struct cma_summary *summary)
{
	/* Pairs with cma_attach(). */
	const struct cma_port *port = smp_load_acquire(&id->port);
	const struct cma_facts *facts;

	*summary = (struct cma_summary){
		.cookie = id->entry.cookie,
		.ps = id->pub.ps,
		.qp_type = id->pub.qp_type,
		.src = *cma_src(id),
		.dst = *cma_dst(id),
		.owner = id->owner,
	};
	if (port) {
		cma_name_port(port, summary);
		cma_name_netdev(cma_id_net(id), cma_link_addr(id)->bound_dev_if, summary->netdev);
	}
	rcu_read_lock();
	facts = rcu_dereference(id->facts);
	if (facts)
		summary->facts = data_race(*facts);	/* may be half new */
	rcu_read_unlock();
	if (!summary->netdev[0])
		strscpy(summary->netdev, summary->facts.gone_netdev, sizeof(summary->netdev));
}

/* With no id, a process's own call has failed, or a request found no listener. */
void cma_summarize_caller(struct cma_summary *summary)
{
	*summary = (struct cma_summary){ .owner.uid = GLOBAL_ROOT_UID };
	if (current->flags & PF_KTHREAD)
		return;
	summary->owner.pid = task_tgid(current);
	summary->owner.uid = current_euid();
	memcpy(summary->owner.name, current->comm, TASK_COMM_LEN);
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recording why things fail. A failure is counted, traced and kept in its namespace's
 * ring; none reaches the kernel log.
 */
#include "core.h"
#include "trace.h"

static void cma_name_netdev(struct net *net, int ifindex, char *name)
{
	struct net_device *ndev;

	rcu_read_lock();
	ndev = dev_get_by_index_rcu(net, ifindex);
	strscpy(name, ndev ? ndev->name : "", IFNAMSIZ);
	rcu_read_unlock();
}

static void cma_name_port(const struct cma_port *port, struct cma_summary *summary)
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
}

/* With no id, a process's own call has failed, or a request found no listener. */
static void cma_summarize_caller(struct cma_summary *summary)
{
	*summary = (struct cma_summary){ .owner.uid = GLOBAL_ROOT_UID };
	if (current->flags & PF_KTHREAD)
		return;
	summary->owner.pid = task_tgid(current);
	summary->owner.uid = current_euid();
	memcpy(summary->owner.name, current->comm, TASK_COMM_LEN);
}

static void cma_failure_fill(struct cma_failure *failure, struct net *net, struct cma_id *id,
			     const struct cma_why *why)
{
	if (id)
		cma_summarize(id, &failure->id);
	else
		cma_summarize_caller(&failure->id);
	get_pid(failure->id.owner.pid);

	if (why->src)
		failure->id.src = *why->src;
	if (why->dst)
		failure->id.dst = *why->dst;
	if (why->port)
		cma_name_port(why->port, &failure->id);
	if (why->ifindex)
		cma_name_netdev(net, why->ifindex, failure->id.netdev);
	if (why->other)
		strscpy(failure->other, why->other, sizeof(failure->other));
	if (why->holder) {
		strscpy(failure->other, why->holder->name, sizeof(failure->other));
		failure->holder = get_pid(why->holder->pid);
		failure->holder_uid = why->holder->uid;
	}
	failure->time = ktime_get_real_ns();
	failure->reason = why->reason;
	failure->status = why->status;
	failure->value = why->value;
}

static void cma_failure_free(struct cma_failure *failure)
{
	if (!failure)
		return;
	put_pid(failure->id.owner.pid);
	put_pid(failure->holder);
	kfree(failure);
}

/*
 * Takes the namespace from @id if there is one. Does not sleep, since most failures
 * are found under a table's lock. Returns why->status.
 */
int cma_record(struct net *net, struct cma_id *id, const struct cma_why *why)
{
	struct cma_failure *failure;
	struct cma_net *cn;

	if (id) {
		net = cma_id_net(id);
		WRITE_ONCE(id->last_reason, why->reason);
	}
	cn = cma_net(net);
	this_cpu_inc(cn->stats->reasons[why->reason]);
	trace_cm_failure(id ? id->entry.cookie : 0, why);

	failure = kzalloc(sizeof(*failure), GFP_NOWAIT | __GFP_NOWARN);
	if (!failure)
		return why->status;
	cma_failure_fill(failure, net, id, why);

	spin_lock_bh(&cn->failure_lock);
	failure->seq = ++cn->last_seq;
	swap(failure, cn->failures[cn->last_seq % CMA_FAILURES]);
	spin_unlock_bh(&cn->failure_lock);
	cma_failure_free(failure);
	return why->status;
}

void cma_failures_free(struct cma_net *cn)
{
	unsigned int i;

	for (i = 0; i < CMA_FAILURES; i++)
		cma_failure_free(cn->failures[i]);
}

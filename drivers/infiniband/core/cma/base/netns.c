// SPDX-License-Identifier: GPL-2.0-only
/* Setting up a network namespace, with its sysctls. Every id holds its namespace. */
#include "base/netns.h"

unsigned int cma_net_id __read_mostly;

static unsigned int cma_wait_max = RDMA_EXT_WAIT_MAX_MS;

/* The valid times are no one range, so the value is checked before it is stored. */
static int cma_sysctl_keepalive(cma_ctl_table *table, int write, void *buffer, size_t *length,
				loff_t *pos)
{
	u32 *stored = table->data, value = READ_ONCE(*stored);
	struct ctl_table local = { .data = &value, .maxlen = sizeof(value) };
	int err = proc_douintvec(&local, write, buffer, length, pos);

	if (err || !write)
		return err;
	if (!cma_keepalive_is_valid(value))
		return -EINVAL;
	WRITE_ONCE(*stored, value);
	return 0;
}

static void __net_init cma_net_inherit(struct cma_net *cn, const struct cma_net *host)
{
	cn->connect_timeout = READ_ONCE(host->connect_timeout);
	cn->keepalive = READ_ONCE(host->keepalive);
	cn->strict_mtu = READ_ONCE(host->strict_mtu);
}

static int __net_init cma_net_init(struct net *net)
{
	struct cma_net *cn = cma_net(net);

	spin_lock_init(&cn->id_lock);
	INIT_LIST_HEAD(&cn->ids);
	mutex_init(&cn->rules_lock);
	if (!net_eq(net, &init_net))
		cma_net_inherit(cn, cma_net(&init_net));

	cn->sysctls[0] = (struct ctl_table){
		.procname = "connect_timeout_ms",
		.data = &cn->connect_timeout,
		.maxlen = sizeof(cn->connect_timeout),
		.mode = 0644,
		.proc_handler = proc_douintvec_minmax,
		.extra2 = &cma_wait_max,
	};
	cn->sysctls[1] = (struct ctl_table){
		.procname = "keepalive_ms",
		.data = &cn->keepalive,
		.maxlen = sizeof(cn->keepalive),
		.mode = 0644,
		.proc_handler = cma_sysctl_keepalive,
	};
	cn->sysctls[2] = (struct ctl_table){
		.procname = "strict_mtu",
		.data = &cn->strict_mtu,
		.maxlen = sizeof(cn->strict_mtu),
		.mode = 0644,
		.proc_handler = proc_douintvec_minmax,
		.extra2 = SYSCTL_ONE,
	};
	cn->sysctl_header = register_net_sysctl(net, "net/rdma_cm", cn->sysctls);
	return cn->sysctl_header || !IS_ENABLED(CONFIG_SYSCTL) ? 0 : -ENOMEM;
}

static void __net_exit cma_net_exit(struct net *net)
{
	struct cma_net *cn = cma_net(net);

	WARN_ON(!list_empty(&cn->ids));
	unregister_net_sysctl_table(cn->sysctl_header);
}

static struct pernet_operations cma_pernet = {
	.init = cma_net_init,
	.exit = cma_net_exit,
	.id = &cma_net_id,
	.size = sizeof(struct cma_net),
};

int __init cma_netns_init(void)
{
	return register_pernet_subsys(&cma_pernet);
}

void cma_netns_exit(void)
{
	unregister_pernet_subsys(&cma_pernet);
}

// SPDX-License-Identifier: GPL-2.0
/* The set-up that the cases run in, given as module parameters. */
#include <linux/inet.h>

#include "kapi.h"

struct kt_env kt_env;
EXPORT_SYMBOL_GPL(kt_env);

static int set_addr(const char *text, const struct kernel_param *kp)
{
	char copy[INET6_ADDRSTRLEN + IFNAMSIZ], *host;
	union kt_addr addr = {};

	if (strscpy(copy, text, sizeof(copy)) < 0)
		return -EINVAL;
	host = strim(copy);
	if (*host && inet_pton_with_scope(&init_net, AF_UNSPEC, host, NULL, &addr.storage))
		return -EINVAL;
	*(union kt_addr *)kp->arg = addr;
	return 0;
}

static int set_link(const char *text, const struct kernel_param *kp)
{
	static const char * const names[] = { "roce", "ib", "iw" };
	int bit = sysfs_match_string(names, text);

	if (bit < 0)
		return bit;
	kt_env.link = BIT(bit);
	return 0;
}

static const struct kernel_param_ops addr_ops = { .set = set_addr };
static const struct kernel_param_ops link_ops = { .set = set_link };

module_param_cb(link, &link_ops, NULL, 0200);
MODULE_PARM_DESC(link, "What the device under test is: roce, ib or iw");
module_param_named(ours, kt_env.ours, bool, 0600);
MODULE_PARM_DESC(ours, "Expect rdma-cm-ng's results where they differ from stock's");
module_param_cb(server, &addr_ops, &kt_env.server, 0200);
MODULE_PARM_DESC(server, "IPv4 address of the device under test");

/* A case that needs one of these is skipped without it. */
module_param_cb(server6, &addr_ops, &kt_env.server6, 0200);
MODULE_PARM_DESC(server6, "IPv6 address of the device under test");
module_param_cb(second, &addr_ops, &kt_env.second, 0200);
MODULE_PARM_DESC(second, "IPv4 address of another RDMA device of the same kind");
module_param_cb(plain, &addr_ops, &kt_env.plain, 0200);
MODULE_PARM_DESC(plain, "IPv4 address of a netdev with no RDMA device");
module_param_cb(silent, &addr_ops, &kt_env.silent, 0200);
MODULE_PARM_DESC(silent, "IPv4 address on the link that does not answer ARP");
module_param_cb(mute, &addr_ops, &kt_env.mute, 0200);
MODULE_PARM_DESC(mute, "IPv4 address on the link with a neighbour entry and no host");
module_param_cb(group, &addr_ops, &kt_env.group, 0200);
MODULE_PARM_DESC(group, "IPv4 multicast group");
module_param_named(netns_pid, kt_env.netns_pid, int, 0600);
MODULE_PARM_DESC(netns_pid, "A process in an empty network namespace");

union kt_addr *kt_need(union kt_addr *addr)
{
	if (!addr->sa.sa_family)
		kt_skip("this set-up lacks an address that the case needs");
	return addr;
}
EXPORT_SYMBOL_GPL(kt_need);

/* Both families keep the port in the same place. */
union kt_addr kt_at(const union kt_addr *addr, u16 port)
{
	union kt_addr copy = *addr;

	copy.in.sin_port = htons(port);
	return copy;
}
EXPORT_SYMBOL_GPL(kt_at);

u16 kt_port(const void *addr)
{
	return ntohs(((const struct sockaddr_in *)addr)->sin_port);
}
EXPORT_SYMBOL_GPL(kt_port);

union kt_addr kt_parse(const char *text, u16 port)
{
	union kt_addr addr = {};

	ASSERT_EQ(inet_pton_with_scope(&init_net, AF_UNSPEC, text, NULL, &addr.storage), 0);
	addr.in.sin_port = htons(port);
	return addr;
}
EXPORT_SYMBOL_GPL(kt_parse);

bool kt_same_host(const void *a, const void *b)
{
	const union kt_addr *x = a, *y = b;

	if (x->sa.sa_family != y->sa.sa_family)
		return false;
	if (x->sa.sa_family == AF_INET)
		return x->in.sin_addr.s_addr == y->in.sin_addr.s_addr;
	return ipv6_addr_equal(&x->in6.sin6_addr, &y->in6.sin6_addr);
}
EXPORT_SYMBOL_GPL(kt_same_host);

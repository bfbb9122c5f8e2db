// SPDX-License-Identifier: GPL-2.0-only
/* The IP addresses of netdevs. */
#include <net/addrconf.h>

#include "addr/netdev.h"
#include "base/sockaddr.h"

/* Under RCU. */
bool cma_netdev_has_addr(struct net_device *ndev, const union cma_addr *ip)
{
	struct in_device *in_dev = __in_dev_get_rcu(ndev);
	const struct in_ifaddr *ifa;

	if (ip->sa.sa_family == AF_INET6)
		return ipv6_mod_enabled() &&
		       ipv6_chk_addr(dev_net(ndev), &ip->in6.sin6_addr, ndev, 1);
	if (in_dev)
		in_dev_for_each_ifa_rcu(ifa, in_dev)
			if (ifa->ifa_local == ip->in.sin_addr.s_addr)
				return true;
	return false;
}

/* Whether @ip is on a netdev, but duplicate address detection has yet to clear it; under RCU. */
bool cma_addr_is_tentative(struct net *net, const union cma_addr *ip)
{
	struct net_device *ndev;

	if (ip->sa.sa_family != AF_INET6 || !ipv6_mod_enabled())
		return false;
	for_each_netdev_rcu(net, ndev)
		if ((!cma_addr_needs_scope(ip) || ndev->ifindex == ip->in6.sin6_scope_id) &&
		    ipv6_chk_addr_and_flags(net, &ip->in6.sin6_addr, ndev, false, 1,
					    IFA_F_DADFAILED) && !cma_netdev_has_addr(ndev, ip))
			return true;
	return false;
}

/* The netdev that has @ip, or that its scope names; under RCU. */
struct net_device *cma_netdev_with_addr(struct net *net, const union cma_addr *ip)
{
	struct net_device *ndev;

	if (ip->sa.sa_family == AF_INET)
		return __ip_dev_find(net, ip->in.sin_addr.s_addr, false);
	if (cma_addr_needs_scope(ip) && ip->in6.sin6_scope_id)
		return dev_get_by_index_rcu(net, ip->in6.sin6_scope_id);
	for_each_netdev_rcu(net, ndev)
		if (cma_netdev_has_addr(ndev, ip))
			return ndev;
	return NULL;
}

static bool cma_netdev_addr6(struct net_device *ndev, union cma_addr *ip)
{
#if IS_ENABLED(CONFIG_IPV6)
	struct inet6_dev *idev = __in6_dev_get(ndev);
	struct inet6_ifaddr *ifa;

	if (!idev)
		return false;
	/* The list has the widest scope first. */
	list_for_each_entry_rcu(ifa, &idev->addr_list, if_list) {
		if (ifa->flags & IFA_F_TENTATIVE)
			continue;
		ip->in6.sin6_addr = ifa->addr;
		cma_addr_set_scope(ip, ndev->ifindex);
		return true;
	}
#endif
	return false;
}

/* Some address of @ndev's own; under RCU. */
bool cma_netdev_addr(struct net_device *ndev, sa_family_t family, union cma_addr *ip)
{
	struct in_device *in_dev = __in_dev_get_rcu(ndev);
	struct in_ifaddr *ifa;

	*ip = (union cma_addr){ .sa.sa_family = family };
	if (family == AF_INET6)
		return cma_netdev_addr6(ndev, ip);
	ifa = in_dev ? rcu_dereference(in_dev->ifa_list) : NULL;
	if (ifa)
		ip->in.sin_addr.s_addr = ifa->ifa_local;
	return ifa;
}

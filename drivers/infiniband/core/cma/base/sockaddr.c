// SPDX-License-Identifier: GPL-2.0-only
/*
 * Socket addresses. A v4-mapped IPv6 address counts as its IPv4 address
 * throughout, as it does for sockets.
 */
#include "base/sockaddr.h"

/* Callers' buffers are only as long as their family needs. */
void cma_addr_copy(union cma_addr *to, const struct sockaddr *from)
{
	const void *bytes = from;

	memset(to, 0, sizeof(*to));
	switch (from->sa_family) {
	case AF_INET:
		memcpy(&to->in, bytes, sizeof(to->in));
		break;
	case AF_INET6:
		memcpy(&to->in6, bytes, sizeof(to->in6));
		break;
	case AF_IB:
		memcpy(&to->ib, bytes, sizeof(to->ib));
		break;
	default:
		to->sa.sa_family = from->sa_family;
	}
}

void cma_addr_set_ps_port(union cma_addr *addr, u16 ps_port)
{
	if (addr->sa.sa_family == AF_INET) {
		addr->in.sin_port = htons(ps_port);
	} else if (addr->sa.sa_family == AF_INET6) {
		addr->in6.sin6_port = htons(ps_port);
	} else {
		addr->ib.sib_sid &= cpu_to_be64(RDMA_IB_IP_PS_MASK);
		addr->ib.sib_sid |= cpu_to_be64(ps_port);
		addr->ib.sib_sid_mask = cpu_to_be64(U64_MAX);
	}
}

void cma_addr_set_loopback(union cma_addr *addr)
{
	if (addr->sa.sa_family == AF_INET)
		addr->in.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	else if (addr->sa.sa_family == AF_INET6)
		addr->in6.sin6_addr = (struct in6_addr)IN6ADDR_LOOPBACK_INIT;
	else
		ib_addr_set(&addr->ib.sib_addr, 0, 0, 0, htonl(1));
}

/* Only a link-local address has a scope. */
void cma_addr_set_scope(union cma_addr *addr, int ifindex)
{
	if (cma_addr_needs_scope(addr))
		addr->in6.sin6_scope_id = ifindex;
}

static bool cma_addr_ipv4(const union cma_addr *addr, __be32 *ipv4)
{
	if (addr->sa.sa_family == AF_INET)
		*ipv4 = addr->in.sin_addr.s_addr;
	else if (cma_addr_is_mapped(addr))
		*ipv4 = addr->in6.sin6_addr.s6_addr32[3];
	else
		return false;
	return true;
}

bool cma_addr_is_zero(const union cma_addr *addr)
{
	__be32 ipv4;

	if (cma_addr_ipv4(addr, &ipv4))
		return ipv4_is_zeronet(ipv4);
	if (addr->sa.sa_family == AF_INET6)
		return ipv6_addr_any(&addr->in6.sin6_addr);
	return cma_addr_is_ib(addr) && ib_addr_any(&addr->ib.sib_addr);
}

bool cma_addr_is_loopback(const union cma_addr *addr)
{
	__be32 ipv4;

	if (cma_addr_ipv4(addr, &ipv4))
		return ipv4_is_loopback(ipv4);
	if (addr->sa.sa_family == AF_INET6)
		return ipv6_addr_loopback(&addr->in6.sin6_addr);
	return cma_addr_is_ib(addr) && ib_addr_loopback(&addr->ib.sib_addr);
}

/* Neither the zero nor the loopback address names a device. */
bool cma_addr_is_deviceless(const union cma_addr *addr)
{
	return cma_addr_is_zero(addr) || cma_addr_is_loopback(addr);
}

void cma_addr_to_gid(const union cma_addr *addr, union ib_gid *gid)
{
	if (cma_addr_is_ib(addr))
		memcpy(gid, &addr->ib.sib_addr, sizeof(*gid));
	else if (rdma_ip2gid((struct sockaddr *)&addr->sa, gid))
		memset(gid, 0, sizeof(*gid));
}

/* Compares the addresses alone, without port or scope. */
bool cma_addr_equal(const union cma_addr *a, const union cma_addr *b)
{
	union ib_gid gid_a, gid_b;

	if (cma_addr_is_ib(a) != cma_addr_is_ib(b))
		return false;
	cma_addr_to_gid(a, &gid_a);
	cma_addr_to_gid(b, &gid_b);
	return gid_a.global.interface_id == gid_b.global.interface_id &&
	       gid_a.global.subnet_prefix == gid_b.global.subnet_prefix;
}

/* Equal link-local addresses on two links are two addresses. */
bool cma_addr_identical(const union cma_addr *a, const union cma_addr *b)
{
	return cma_addr_equal(a, b) &&
	       (!cma_addr_needs_scope(a) || a->in6.sin6_scope_id == b->in6.sin6_scope_id);
}

/* The address as the IP stack knows it. On Ethernet a GID is an IP address. */
void cma_addr_to_ip(const union cma_addr *addr, union cma_addr *ip)
{
	struct in6_addr gid;

	if (!cma_addr_is_ib(addr) && !cma_addr_is_mapped(addr)) {
		*ip = *addr;
		return;
	}
	cma_addr_to_gid(addr, (union ib_gid *)&gid);
	memset(ip, 0, sizeof(*ip));
	if (ipv6_addr_v4mapped(&gid)) {
		ip->in.sin_family = AF_INET;
		ip->in.sin_addr.s_addr = gid.s6_addr32[3];
	} else {
		ip->in6.sin6_family = AF_INET6;
		ip->in6.sin6_addr = gid;
	}
	cma_addr_set_ps_port(ip, cma_addr_ps_port(addr));
	if (cma_addr_is_ib(addr))
		cma_addr_set_scope(ip, addr->ib.sib_scope_id);
}

/* The reverse: @addr keeps its own family and port. */
void cma_addr_from_ip(union cma_addr *addr, const union cma_addr *ip)
{
	union ib_gid gid;

	if (addr->sa.sa_family == AF_INET) {
		addr->in.sin_addr = ip->in.sin_addr;
		return;
	}
	cma_addr_to_gid(ip, &gid);
	if (cma_addr_is_ib(addr))
		memcpy(&addr->ib.sib_addr, &gid, sizeof(gid));
	else
		memcpy(&addr->in6.sin6_addr, &gid, sizeof(gid));
}

/* SPDX-License-Identifier: GPL-2.0-only */
/* Socket addresses of the three families that an id can hold. */
#ifndef CMA_BASE_SOCKADDR_H
#define CMA_BASE_SOCKADDR_H

#include <rdma/ib.h>
#include <rdma/rdma_cm.h>

union cma_addr {
	struct sockaddr sa;
	struct sockaddr_in in;
	struct sockaddr_in6 in6;
	struct sockaddr_ib ib;
};

static inline bool cma_addr_is_ib(const union cma_addr *addr)
{
	return addr->sa.sa_family == AF_IB;
}

/* Whether this is an IPv4 address written as IPv6, ::ffff:a.b.c.d. */
static inline bool cma_addr_is_mapped(const union cma_addr *addr)
{
	return addr->sa.sa_family == AF_INET6 && ipv6_addr_v4mapped(&addr->in6.sin6_addr);
}

static inline bool cma_addr_needs_scope(const union cma_addr *addr)
{
	return addr->sa.sa_family == AF_INET6 &&
	       (ipv6_addr_type(&addr->in6.sin6_addr) & IPV6_ADDR_LINKLOCAL);
}

/* A service ID is a port space with a port in its low bits. */
#define CMA_SID_PORT_BITS	16

/* A "ps port" is a number in a port space, like a TCP port. A bare "port" is a device's. */
static inline u16 cma_addr_ps_port(const union cma_addr *addr)
{
	switch (addr->sa.sa_family) {
	case AF_INET:
		return ntohs(addr->in.sin_port);
	case AF_INET6:
		return ntohs(addr->in6.sin6_port);
	case AF_IB:
		return (u16)be64_to_cpu(addr->ib.sib_sid & addr->ib.sib_sid_mask);
	}
	return 0;
}

/* The InfiniBand service ID of an address in the port space @ps. AF_IB has its own. */
static inline __be64 cma_addr_sid(const union cma_addr *addr, u32 ps)
{
	if (cma_addr_is_ib(addr))
		return addr->ib.sib_sid;
	return cpu_to_be64(((u64)ps << CMA_SID_PORT_BITS) + cma_addr_ps_port(addr));
}

void cma_addr_copy(union cma_addr *to, const struct sockaddr *from);
void cma_addr_set_ps_port(union cma_addr *addr, u16 ps_port);
void cma_addr_set_loopback(union cma_addr *addr);
void cma_addr_set_scope(union cma_addr *addr, int ifindex);
bool cma_addr_is_zero(const union cma_addr *addr);
bool cma_addr_is_loopback(const union cma_addr *addr);
bool cma_addr_is_deviceless(const union cma_addr *addr);
void cma_addr_to_gid(const union cma_addr *addr, union ib_gid *gid);
bool cma_addr_equal(const union cma_addr *a, const union cma_addr *b);
bool cma_addr_identical(const union cma_addr *a, const union cma_addr *b);
void cma_addr_to_ip(const union cma_addr *addr, union cma_addr *ip);
void cma_addr_from_ip(union cma_addr *addr, const union cma_addr *ip);

#endif /* CMA_BASE_SOCKADDR_H */

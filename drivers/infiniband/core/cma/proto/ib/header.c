// SPDX-License-Identifier: GPL-2.0-only
/* Writing and reading the IP addressing header. */
#include "base/sockaddr.h"
#include "proto/ib/header.h"

#define CMA_IPV4_AT	12

static void cma_header_put(u8 *field, const union cma_addr *ip)
{
	if (ip->sa.sa_family == AF_INET)
		memcpy(field + CMA_IPV4_AT, &ip->in.sin_addr, sizeof(ip->in.sin_addr));
	else
		memcpy(field, &ip->in6.sin6_addr, sizeof(ip->in6.sin6_addr));
}

/* Mapped addresses go out as IPv4, as they do for sockets. */
void cma_header_write(struct cma_header *header, const union cma_addr *src,
		      const union cma_addr *dst)
{
	union cma_addr from, to;

	cma_addr_to_ip(src, &from);
	cma_addr_to_ip(dst, &to);
	memset(header, 0, sizeof(*header));
	header->ip_version = (to.sa.sa_family == AF_INET ? 4 : 6) << 4;
	header->src_port = htons(cma_addr_ps_port(&from));
	cma_header_put(header->src, &from);
	cma_header_put(header->dst, &to);
}

static void cma_header_get(const u8 *field, sa_family_t family, u16 ps_port, union cma_addr *ip)
{
	ip->sa.sa_family = family;
	if (family == AF_INET)
		memcpy(&ip->in.sin_addr, field + CMA_IPV4_AT, sizeof(ip->in.sin_addr));
	else
		memcpy(&ip->in6.sin6_addr, field, sizeof(ip->in6.sin6_addr));
	cma_addr_set_ps_port(ip, ps_port);
}

static bool cma_header_is_sane(const union cma_addr *src, const union cma_addr *dst)
{
	if (dst->sa.sa_family == AF_INET6)
		return !cma_addr_is_mapped(src) && !cma_addr_is_mapped(dst);
	return !ipv4_is_lbcast(src->in.sin_addr.s_addr) &&
	       !ipv4_is_lbcast(dst->in.sin_addr.s_addr) &&
	       !ipv4_is_multicast(dst->in.sin_addr.s_addr);
}

/*
 * Reads what a peer has sent; @src is the peer's end. Returns -EINVAL for a version
 * that we do not know. Both addresses are left AF_UNSPEC if the data is no IP
 * header, which suits AF_IB listeners alone; -EADDRNOTAVAIL says that it looked like
 * one, with addresses that no connection can have.
 */
int cma_header_parse(const struct cma_header *header, __be64 sid, union cma_addr *src,
		     union cma_addr *dst)
{
	u8 ip_version = header->ip_version >> 4;
	sa_family_t family = ip_version == 4 ? AF_INET : AF_INET6;
	union cma_addr from = {}, to = {};

	*src = from;
	*dst = to;
	if (header->version)
		return -EINVAL;
	if (ip_version != 4 && ip_version != 6)
		return 0;

	cma_header_get(header->src, family, ntohs(header->src_port), &from);
	cma_header_get(header->dst, family, (u16)be64_to_cpu(sid), &to);
	if (!cma_header_is_sane(&from, &to))
		return -EADDRNOTAVAIL;
	*src = from;
	*dst = to;
	return 0;
}

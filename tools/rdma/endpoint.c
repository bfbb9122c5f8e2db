// SPDX-License-Identifier: GPL-2.0
/* The socket addresses in a record: IPv4, IPv6 or AF_IB, with their ports and scopes. */
#include <endian.h>
#include <net/if.h>
#include <string.h>
#include <infiniband/ib.h>

#include "rdmacm.h"

bool record_endpoint(const struct record *rec, int type, struct endpoint *ep)
{
	union {
		struct sockaddr_in in;
		struct sockaddr_in6 in6;
		struct sockaddr_ib ib;
	} sa = {};
	size_t len;

	if (!rec->attr[type])
		return false;
	len = mnl_attr_get_payload_len(rec->attr[type]);
	memcpy(&sa, mnl_attr_get_payload(rec->attr[type]), len < sizeof(sa) ? len : sizeof(sa));

	*ep = (struct endpoint){ .family = sa.in.sin_family };
	switch (ep->family) {
	case AF_INET:
		ep->addr.s6_addr32[0] = sa.in.sin_addr.s_addr;
		ep->port = ntohs(sa.in.sin_port);
		return true;
	case AF_INET6:
		ep->addr = sa.in6.sin6_addr;
		ep->port = ntohs(sa.in6.sin6_port);
		ep->scope = sa.in6.sin6_scope_id;
		return true;
	case AF_IB:
		memcpy(&ep->addr, &sa.ib.sib_addr, sizeof(ep->addr));
		ep->port = be64toh(sa.ib.sib_sid);
		return true;
	}
	return false;
}

/* Neighbouring ids mostly share a scope, and each look-up costs a socket. */
static const char *scope_name(uint32_t scope)
{
	static char name[IF_NAMESIZE];
	static uint32_t named;

	if (scope != named && !if_indextoname(scope, name))
		snprintf(name, sizeof(name), "%u", scope);
	named = scope;
	return name;
}

static const char *scoped_address(const struct endpoint *ep)
{
	const char *addr = format_address(ep->family, &ep->addr);

	return ep->scope ? format("%s%%%s", addr, escape(scope_name(ep->scope))) : addr;
}

const char *endpoint_text(const struct endpoint *ep)
{
	const char *addr = scoped_address(ep);

	if (ep->family != AF_INET)
		addr = format("%s[%s]", ep->family == AF_IB ? "gid" : "", addr);
	return ep->port ? format("%s:%u", addr, ep->port) : format("%s:*", addr);
}

/* The address alone, as "ip" takes it; NULL for none or the wildcard. */
const char *record_host(const struct record *rec, int type)
{
	struct endpoint ep;

	if (!record_endpoint(rec, type, &ep) || IN6_IS_ADDR_UNSPECIFIED(&ep.addr))
		return NULL;
	return format_address(ep.family, &ep.addr);
}

/* The address with its scope, as "ping" takes it. */
const char *record_scoped_host(const struct record *rec, int type)
{
	struct endpoint ep;

	return record_endpoint(rec, type, &ep) ? scoped_address(&ep) : "-";
}

struct json_object *endpoint_json(const struct endpoint *ep)
{
	struct json_object *obj = json_object_new_object();

	json_add_string(obj, "family",
			ep->family == AF_INET ? "inet" : ep->family == AF_INET6 ? "inet6" : "ib");
	json_add_string(obj, "addr", format_address(ep->family, &ep->addr));
	json_add_number(obj, "port", ep->port);
	if (ep->scope)
		json_add_string(obj, "scope", scope_name(ep->scope));
	return obj;
}

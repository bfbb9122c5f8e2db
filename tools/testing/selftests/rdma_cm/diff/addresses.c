// SPDX-License-Identifier: GPL-2.0
/*
 * Addresses that stock mishandles: link-local, loopback, v4-mapped, and GIDs beside
 * RoCE. Stock is no guide here, so each rule states what our result must be.
 */
#include <endian.h>
#include <stdlib.h>

#include "intended.h"

#define IBSIM_GIDS	"fe80::200:0:"

/* What follows " @name=" in our line, or ""; valid for the next call too. */
static const char *ours(const struct mismatch *m, const char *name)
{
	static char values[2][64];
	static unsigned int next;
	char key[32], *value = values[next++ % 2];
	const char *found;

	snprintf(key, sizeof(key), " %s=", name);
	found = strstr(m->ours->lines[m->at], key);
	*value = '\0';
	if (found)
		sscanf(found + strlen(key), "%63s", value);
	return value;
}

/* Skips spaces, and the fields in @names, which is like " pkey sgid ". */
static const char *next_word(const char *text, const char *names)
{
	char name[32];

	text += strspn(text, " ");
	snprintf(name, sizeof(name), " %.*s ", (int)strcspn(text, "= "), text);
	return strstr(names, name) ? next_word(text + strcspn(text, " "), names) : text;
}

static bool same_but(const struct mismatch *m, const char *names)
{
	const char *a = m->stock->lines[m->at], *b = m->ours->lines[m->at];
	size_t len;

	do {
		a = next_word(a, names);
		b = next_word(b, names);
		len = strcspn(a, " ");
		if (len != strcspn(b, " ") || strncmp(a, b, len))
			return false;
		a += len;
		b += len;
	} while (len);
	return true;
}

static bool worked(const struct mismatch *m, const struct step *step)
{
	return !strncmp(m->ours->lines[step - m->seq->steps], "result=ok", 9);
}

/* Our call worked and, unless its events stay queued, raised this one. */
static bool raises(const struct mismatch *m, const char *event)
{
	char word[48];

	snprintf(word, sizeof(word), "event=%s:id%u", event, last(m)->slot);
	return worked(m, last(m)) && (last(m)->leave_events || ours_says(m, word));
}

/* Whether @cause gave the id of the step that differs its present destination. */
static bool set_destination(const struct mismatch *m, const struct step *cause)
{
	for (const struct step *step = last(m) - 1; step >= cause; step--)
		if (resolves(step) && step->slot == last(m)->slot && worked(m, step))
			return step == cause;
	return false;
}

/* The latest @wanted step that worked on @slot, or for -1 any at all; else an empty one. */
static const struct step *latest(const struct mismatch *m, enum op wanted, int slot)
{
	static const struct step none;

	for (const struct step *step = last(m); step >= m->seq->steps; step--)
		if (step->op == wanted && (slot < 0 || (step->slot == slot && worked(m, step))))
			return step;
	return &none;
}

/* Whether another id has asked for the port of @addr. */
static bool has_rival(const struct mismatch *m, union addr addr)
{
	for (const struct step *step = m->seq->steps; step < last(m); step++)
		if ((binds(step) || resolves(step)) && step->slot != last(m)->slot &&
		    addr_port(addr) && addr_port(step->src) == addr_port(addr))
			return true;
	return false;
}

static bool is_link_local(union addr addr)
{
	return addr.sa.sa_family == AF_INET6 && IN6_IS_ADDR_LINKLOCAL(&addr.in6.sin6_addr);
}

/* @end, "src" or "dst", has a scope just if it is link-local: @scope, or for 0 any. */
static bool has_scope(const struct mismatch *m, const char *end, __u32 scope)
{
	char name[16];
	__u32 shown;

	snprintf(name, sizeof(name), "%s.scope", end);
	shown = atoi(ours(m, name));
	if (strncmp(ours(m, end), "fe80:", 5))
		return !shown;
	return scope ? shown == scope : shown;
}

bool scope_is_carried(const struct mismatch *m, const struct step *cause)
{
	union addr addr = is_link_local(cause->dst) ? cause->dst : cause->src;
	__u32 scope = addr.in6.sin6_scope_id;

	if (!(binds(cause) || resolves(cause)) || !is_link_local(addr) || !worked(m, cause))
		return false;
	if (same_but(m, " src.scope dst.scope ")) {
		/* With no scope the route decides, and the destination stays as it was given. */
		if (!scope)
			return has_scope(m, "src", 0);
		/* No step names the links of the far namespace. */
		if (last(m)->slot >= FIRST_CHILD && latest(m, OP_CREATE, 0)->far)
			scope = 0;
		return has_scope(m, "src", scope) && has_scope(m, "dst", scope);
	}
	/* With a wildcard source stock ignores the scope, in port conflicts and in routing. */
	if (!scope || !is_link_local(cause->dst))
		return false;
	if (ours_says(m, "EADDRINUSE"))
		return is_link_local(last(m)->src) && last(m)->src.in6.sin6_scope_id == scope &&
		       has_rival(m, last(m)->src);
	if (stock_says(m, "ADDR_RESOLVED"))
		return cause->slot == last(m)->slot && raises(m, "ADDR_ERROR") &&
		       ours_says(m, "status=-19");
	return cause == last(m) && !strcmp(m->stock->lines[m->at], "result=ok") &&
	       raises(m, "ADDR_RESOLVED");
}

static bool is_query(const struct step *step)
{
	return step->op == OP_QUERY || step->op == OP_QUERY_ROUTE || step->op == OP_QP_ATTR;
}

/* A path leads back to the port that it leaves by, as far as any other would reach. */
static bool shows_loopback(const struct mismatch *m)
{
	if (!same_but(m, " pkey src.pkey dst.pkey sgid dgid hop_limit path_rest "))
		return false;
	if (!*ours(m, "paths"))
		return !*ours(m, "dgid") || !strcmp(ours(m, "dgid"), ours(m, "dst") + 1);
	return *ours(m, "sgid") && !strcmp(ours(m, "sgid"), ours(m, "dgid")) &&
	       (last(m)->op != OP_QUERY || ours_says(m, " hop_limit=64"));
}

/* For an id that has resolved this host, and that stock has left without a usable link. */
static bool reaches_this_host(const struct mismatch *m)
{
	const struct step *step = last(m);

	switch (step->op) {
	case OP_RESOLVE_ROUTE:
	case OP_SET_PATH:
		return stock_says(m, "result=ENODEV") && raises(m, "ROUTE_RESOLVED");
	case OP_CONNECT:
		/* The request goes out, and only the lack of a listener that suits it stops it. */
		return !stock_says(m, "CONNECT_REQUEST") &&
		       (worked(m, step) ? !ours_says(m, "CONNECT_ERROR") :
					  m->world->has_siw && ours_says(m, "ECONNREFUSED"));
	case OP_JOIN:
	case OP_JOIN_IP:
		/* rxe has IPv4 groups only; the other errno is ENOTSUPP. */
		if (step->dst.sa.sa_family != AF_INET)
			return stock_says(m, "result=ENODEV") && ours_says(m, "result=other");
		return worked(m, step) && (step->leave_events || ours_says(m, "MULTICAST_JOIN"));
	default:
		return is_query(step) && shows_loopback(m);
	}
}

bool loopback_works(const struct mismatch *m, const struct step *cause)
{
	if (!resolves(cause) || !(is_loopback(cause->dst) || is_wildcard(cause->dst)))
		return false;
	if (cause != last(m))
		return set_destination(m, cause) && reaches_this_host(m);
	return m->world->has_siw && stock_says(m, "result=EINVAL") && raises(m, "ADDR_RESOLVED");
}

bool loopback_is_private(const struct mismatch *m, const struct step *cause)
{
	return binds(cause) && is_loopback(cause->src) && worked(m, cause) &&
	       latest(m, OP_CREATE, cause->slot)->far && stock_says(m, "CONNECT_REQUEST") &&
	       !ours_says(m, "CONNECT_REQUEST") &&
	       (ours_says(m, "status=28 len=148") || ours_says(m, "status=2 len=136"));
}

bool mapped_works(const struct mismatch *m, const struct step *cause)
{
	if (cause != last(m) || !resolves(cause) || cause->dst.sa.sa_family != AF_INET6 ||
	    !IN6_IS_ADDR_V4MAPPED(&cause->dst.in6.sin6_addr) || stock_says(m, "result=ok"))
		return false;
	/* That space needs InfiniBand, and these addresses are on Ethernet. */
	if (latest(m, OP_CREATE, cause->slot)->arg[0] == RDMA_PS_IPOIB)
		return raises(m, "ADDR_ERROR");
	return raises(m, "ADDR_RESOLVED");
}

static bool is_roce_gid(union addr addr)
{
	return addr.sa.sa_family == AF_IB && !strcmp(addr_host(addr), "::ffff:" RXE_IP4);
}

/* Stock finds no device for such a GID. We get as far as for any other. */
bool gid_works_on_roce(const struct mismatch *m, const struct step *cause)
{
	__u64 space = be64toh(cause->src.ib.sib_sid) >> 16;

	if (cause != last(m))
		return is_roce_gid(cause->dst) && set_destination(m, cause) && reaches_this_host(m);
	if (!stock_says(m, "result=ENODEV"))
		return false;
	if (!is_roce_gid(cause->src))
		return resolves(cause) && is_roce_gid(cause->dst) && raises(m, "ADDR_RESOLVED");
	if (ours_says(m, "EPROTONOSUPPORT"))
		return space != latest(m, OP_CREATE, cause->slot)->arg[0];
	if (ours_says(m, "result=EADDR"))
		return has_rival(m, cause->src);
	if (binds(cause))
		return worked(m, cause);
	if (cause->dst.sa.sa_family != AF_IB)
		return ours_says(m, "result=EINVAL");
	return raises(m, "ADDR_RESOLVED");
}

static bool gets_path_from_sa(const struct mismatch *m, union addr dst)
{
	bool has_path = strcmp(addr_host(dst), IBSIM_GIDS "9:9") &&
			!latest(m, OP_SA_FAIL, -1)->arg[0];

	if (latest(m, OP_SA_HOLD, -1)->arg[0])
		return worked(m, last(m));
	/* Which ports share another partition is the simulator's business. */
	if (dst.ib.sib_pkey != 0xffff)
		return raises(m, "ROUTE_RESOLVED") || raises(m, "ROUTE_ERROR");
	return raises(m, has_path ? "ROUTE_RESOLVED" : "ROUTE_ERROR");
}

/* Stock takes any port with the prefix fe80::, and so the RoCE one that comes first. */
bool gid_avoids_roce(const struct mismatch *m, const struct step *cause)
{
	if (!m->world->has_rxe || !set_destination(m, cause) || cause->dst.sa.sa_family != AF_IB ||
	    strncmp(addr_host(cause->dst), IBSIM_GIDS, strlen(IBSIM_GIDS)))
		return false;
	switch (last(m)->op) {
	case OP_RESOLVE_ROUTE:
		return stock_says(m, "result=ENODEV") && gets_path_from_sa(m, cause->dst);
	case OP_SET_PATH:
		return stock_says(m, "result=ENODEV") && raises(m, "ROUTE_RESOLVED");
	case OP_CONNECT:
		return stock_says(m, "skipped") && ours_says(m, "result=EINVAL");
	case OP_JOIN:
	case OP_JOIN_IP:
		/* Without IPoIB the port is in no broadcast group. */
		return stock_says(m, "result=ENODEV") && ours_says(m, "result=EADDRNOTAVAIL");
	default:
		return is_query(last(m)) && same_but(m, " guid index src sgid dgid ") &&
		       strtoull(ours(m, "guid"), NULL, 0) == IBSIM_GUID(0) &&
		       (!*ours(m, "src") || !strcmp(ours(m, "src"), "@" IBSIM_GID(0, 1)));
	}
}

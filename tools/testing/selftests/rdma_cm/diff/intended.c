// SPDX-License-Identifier: GPL-2.0
/*
 * The intended differences from stock that raw commands can show. Each names
 * the earlier step that brings it about; any other difference is a failure.
 */
#include "intended.h"

static bool has_event_of(const char *line, unsigned int slot)
{
	char name[] = ":id0";

	name[3] += slot;
	return strstr(line, name);
}

static bool sought_a_peer(const struct mismatch *m, unsigned int slot)
{
	for (const struct step *step = m->seq->steps; step <= last(m); step++)
		if (step->slot == slot && (step->op == OP_LISTEN || step->op == OP_CONNECT))
			return true;
	return false;
}

/* Whether the id of @cause can matter to the step that differs: as itself, a rival or a peer. */
static bool involves(const struct mismatch *m, const struct step *cause)
{
	if (cause->slot == last(m)->slot || has_event_of(m->stock->lines[m->at], cause->slot) ||
	    has_event_of(m->ours->lines[m->at], cause->slot))
		return true;
	if (stock_says(m, "EADDR") != ours_says(m, "EADDR"))
		return true;
	return sought_a_peer(m, cause->slot) &&
	       (last(m)->slot >= FIRST_CHILD || stock_says(m, "event=") || ours_says(m, "event="));
}

static bool dual_stack(const struct mismatch *m, const struct step *cause)
{
	return m->world->has_siw && binds(cause) && cause->src.sa.sa_family == AF_INET6 &&
	       is_wildcard(cause->src) && ours_says(m, "CONNECT_REQUEST") &&
	       stock_says(m, "REJECTED");
}

static bool unreliable_connected(const struct mismatch *m, const struct step *cause)
{
	return cause->op == OP_CREATE && cause->arg[1] == IBV_QPT_UC && involves(m, cause) &&
	       (cause->arg[0] == RDMA_PS_TCP || (cause->arg[0] == RDMA_PS_IB && m->world->has_siw));
}

static bool listener_type(const struct mismatch *m, const struct step *cause)
{
	if (cause->op != OP_CREATE || cause->arg[0] == RDMA_PS_TCP ||
	    (cause->arg[0] == RDMA_PS_IB && cause->arg[1] <= IBV_QPT_RC))
		return false;
	return stock_says(m, "CONNECT_REQUEST") && ours_says(m, "status=-104");
}

static bool gid_listener(const struct mismatch *m, const struct step *cause)
{
	return binds(cause) && cause->src.sa.sa_family == AF_IB &&
	       ours_says(m, "CONNECT_REQUEST") &&
	       (stock_says(m, "status=28 len=148") || stock_says(m, "status=2 len=136"));
}

static bool overflow(const struct mismatch *m, const struct step *cause)
{
	return cause->op == OP_LISTEN && cause->arg[0] == 1 && ours_says(m, "CONNECT_REQUEST") &&
	       strstr(strstr(m->ours->lines[m->at], "CONNECT_REQUEST") + 1, "CONNECT_REQUEST");
}

static bool failed_call(const struct mismatch *m, const struct step *cause)
{
	const struct step *step = last(m);
	unsigned int n = cause - m->seq->steps;

	if (cause == step || cause->slot != step->slot || !(binds(cause) || resolves(cause)) ||
	    !strncmp(m->stock->lines[n], "result=ok", 9))
		return false;
	return binds(step) || resolves(step) || step->op == OP_LISTEN || step->op == OP_QUERY ||
	       step->op == OP_QUERY_ROUTE || ours_says(m, "skipped") || stock_says(m, "skipped");
}

/* After an ADDR_ERROR for want of a device, stock keeps looking on that route's interface. */
static bool failed_lookup(const struct mismatch *m, const struct step *cause)
{
	const struct step *step = last(m);
	char error[] = "ADDR_ERROR:id0 status=-19";

	if (cause == step || cause->slot != step->slot || !resolves(cause) || !resolves(step))
		return false;
	*strchr(error, '0') += step->slot;
	for (unsigned int n = cause - m->seq->steps; n <= m->at; n++)
		if (strstr(m->ours->lines[n], error))
			return stock_says(m, "ADDR_ERROR") && ours_says(m, "ADDR_RESOLVED");
	return false;
}

/* Stock takes the addresses of the provider's failure report, which may be empty. */
static bool failed_connect(const struct mismatch *m, const struct step *cause)
{
	return m->world->has_siw && cause->op == OP_CONNECT && cause->slot == last(m)->slot &&
	       stock_says(m, "written=") && !stock_says(m, "dst.port") && ours_says(m, "dst.port");
}

static const struct {
	const char *what;
	bool (*explains)(const struct mismatch *m, const struct step *cause);
} intended[] = {
	{ "link-local addresses carry the scope of their link", scope_is_carried },
	{ "loopback and zero destinations connect", loopback_works },
	{ "a listener on a loopback address takes no remote peer", loopback_is_private },
	{ "v4-mapped destinations work", mapped_works },
	{ "IPv4 reaches a dual-stack listener on the IW CM", dual_stack },
	{ "UC is honoured in the TCP port space, and refused on the IW CM", unreliable_connected },
	{ "on the IW CM too, a listener gets no QP type but its own", listener_type },
	{ "AF_IB works on RoCE", gid_works_on_roce },
	{ "the GID of an InfiniBand port is not sought on RoCE", gid_avoids_roce },
	{ "an AF_IB listener needs no netdev, whatever the request's data", gid_listener },
	{ "requests beyond the backlog are held", overflow },
	{ "a bind or resolve that fails leaves no trace in the id", failed_call },
	{ "nor does a resolve that ends in ADDR_ERROR", failed_lookup },
	{ "a connect that fails on the IW CM keeps its destination", failed_connect },
};

const char *find_intended(const struct mismatch *m)
{
	for (size_t i = 0; i < ARRAY_SIZE(intended); i++)
		for (unsigned int n = 0; n <= m->at; n++)
			if (intended[i].explains(m, &m->seq->steps[n]))
				return intended[i].what;
	return NULL;
}

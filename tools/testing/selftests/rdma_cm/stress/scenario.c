// SPDX-License-Identifier: GPL-2.0
/*
 * Uses of the CM that must survive one failed allocation: a refused command works
 * when repeated, and an accepted one ends in an event. Until that allocation has
 * failed, nothing may.
 */
#include <fcntl.h>
#include <sys/stat.h>

#include "ibsim.h"
#include "scenario.h"

#include <rdma/rdma_cm_ext.h>

#define CONFIGFS_DIR	"/sys/kernel/config/rdma_cm/rxe0"
#define SA_TIMEOUT_MS	3000

bool (*fault_injected)(void);

/* Only one allocation fails, so a second try cannot. */
#define TWICE(command) ({					\
	int __ret;						\
								\
	for (int __try = 0; __try < 2; __try++) {		\
		__ret = (command);				\
		if (__ret >= 0 || !fault_injected())		\
			break;					\
	}							\
	MUST_SUCCEED(__ret < 0 ? __ret : 0);				\
})

/* Whether the step succeeded. After the fault it may fail, but not silently. */
#define ENDS(step) ({						\
	int __ret = (step);					\
								\
	if (__ret && (__ret == -ETIME || __ret == -EPROTO || !fault_injected())) \
		must(__ret, #step, __FILE__, __LINE__);		\
	!__ret;							\
})

static int open_file(void)
{
	int fd;

	TWICE(fd = open(UCMA_PATH, O_RDWR | O_NONBLOCK));
	return fd;
}

struct cm_id create_id(__u16 ps)
{
	int fd = open_file();
	struct cm_id id;

	TWICE(ucma_create(fd, TEST_UID, ps, 0, &id));
	return id;
}

static void route(struct cm_id id, union addr dst)
{
	if (!ENDS(resolve_addr(id, NO_ADDR, dst)))
		MUST_SUCCEED(resolve_addr(id, NO_ADDR, dst));
	TWICE(ucma_resolve_route(id, SA_TIMEOUT_MS) ?:
	      expect_event(id.fd, EV_ROUTE_RESOLVED, NULL));
}

/* Returns a listener on @local, once @conn's client has dialled it, or @ip with its port. */
static struct cm_id dial(struct conn *conn, __u16 ps, union addr local, const char *ip)
{
	struct cm_id listener = create_id(ps);
	__u32 qpn;

	TWICE(ucma_bind(listener, local));
	TWICE(ucma_listen(listener, 1));
	conn->client = create_id(ps);
	/* A message that the layers below drop must not cost their whole timeout. */
	TWICE(ucma_set_u32(conn->client, RDMA_OPTION_EXT, RDMA_OPTION_EXT_CONNECT_TIMEOUT, 15000));
	TWICE(ucma_set_u32(conn->client, RDMA_OPTION_EXT, RDMA_OPTION_EXT_KEEPALIVE, 60000));
	route(conn->client, ip ? addr_at(ip, listener) : ucma_src(listener));
	qpn = conn_client_qpn(conn);
	/* By GID, letters would pass for an IP header, and lead to the far namespace. */
	TWICE(ucma_connect(conn->client, ucma_param(qpn, "1234", 4)));
	return listener;
}

static void finish(struct conn *conn, struct cm_id listener)
{
	close(listener.fd);
	conn->server.fd = 0;
	conn_close(conn);
}

static void connection(union addr local, const char *ip)
{
	struct conn conn = {};
	struct cm_id listener = dial(&conn, RDMA_PS_TCP, local, ip);

	if (ENDS(conn_take(&conn, listener)) && ENDS(conn_accept(&conn)) &&
	    ENDS(ucma_disconnect(conn.client))) {
		/* If the request was dropped, only this side can find out. */
		if (ucma_wait(conn.server.fd, NULL, 5000) == EV_DISCONNECTED)
			ENDS(ucma_disconnect(conn.server));
		else
			MUST_SUCCEED(!fault_injected());
		ENDS(expect_event(conn.client.fd, EV_DISCONNECTED, NULL));
	}
	finish(&conn, listener);
}

static void rxe_connection(void)
{
	connection(addr_ip("0.0.0.0", 0), RXE_IP4);
}

static void siw_connection(void)
{
	connection(addr_ip(SIW_IP4, 0), NULL);
}

static void ib_connection(void)
{
	connection(addr_ib(IBSIM_GID(1, 1), RDMA_PS_TCP, 0), NULL);
}

static void lookup(void)
{
	struct conn conn = {};
	struct cm_id listener = dial(&conn, RDMA_PS_UDP, addr_ip(RXE_IP6, 0), NULL);

	if (ENDS(conn_take(&conn, listener))) {
		ENDS(ucma_accept(conn.server, ucma_param(fake_qpn(), NULL, 0)));
		ENDS(expect_event(conn.client.fd, EV_ESTABLISHED, NULL));
	}
	finish(&conn, listener);
}

static void join(union addr local, union addr group)
{
	struct cm_id id = create_id(RDMA_PS_UDP);
	int old = id.fd, new = open_file();

	TWICE(ucma_bind(id, local));
	TWICE(ucma_join(id, group, 0, TEST_UID));
	TWICE(ucma_migrate(&id, new));
	ENDS(expect_event(id.fd, EV_MULTICAST_JOIN, NULL));
	close(old);
	close(new);
}

static void multicast(void)
{
	join(addr_ip(RXE_IP4, 0), addr_ip(GROUP, 0));
}

static void ib_multicast(void)
{
	join(addr_ip(IB_NEAR_IP4, 0), addr_ip(GROUP, 0));
}

static void timeout(void)
{
	struct cm_id id = create_id(RDMA_PS_TCP);
	__u32 qpn = fake_qpn();

	set_neighbour(1);
	TWICE(ucma_set_u32(id, RDMA_OPTION_EXT, RDMA_OPTION_EXT_CONNECT_TIMEOUT, 20));
	route(id, addr_ip(RXE_MUTE, 1));
	TWICE(ucma_connect(id, ucma_param(qpn, NULL, 0)));
	MUST_SUCCEED(ucma_next(id.fd, NULL) != EV_UNREACHABLE);
	close(id.fd);
}

static void held_request(void)
{
	struct conn first = {}, second = { .client = create_id(RDMA_PS_TCP) };
	struct cm_id listener = dial(&first, RDMA_PS_TCP, addr_ip(RXE_IP4, 0), NULL);
	__u32 qpn = fake_qpn();

	route(second.client, ucma_src(listener));
	TWICE(ucma_connect(second.client, ucma_param(qpn, NULL, 0)));
	ucma_pending(second.client.fd, QUIET_MS);
	ENDS(conn_take(&first, listener));
	ENDS(conn_take(&second, listener));
	finish(&first, listener);
	close(second.client.fd);
}

static void configfs(void)
{
	TWICE(mkdir(CONFIGFS_DIR, 0755));
	MUST_SUCCEED(rmdir(CONFIGFS_DIR));
}

static void tool(void)
{
	TWICE(-!!run("{ rdmacm ids && rdmacm stats; } >/dev/null 2>&1"));
}

static void silent_neighbour(void)
{
	struct cm_id id = create_id(RDMA_PS_TCP);

	TWICE(ucma_resolve_addr(id, NO_ADDR, addr_ip(RXE_SILENT, 1), 20));
	MUST_SUCCEED(ucma_next(id.fd, NULL) != EV_ADDR_ERROR);
	close(id.fd);
}

static void new_mac(void)
{
	struct cm_id id = create_id(RDMA_PS_TCP);
	__u32 qpn = fake_qpn();

	set_neighbour(1);
	route(id, addr_ip(RXE_MUTE, 1));
	TWICE(ucma_connect(id, ucma_param(qpn, NULL, 0)));
	set_neighbour(2);
	MUST_SUCCEED(ucma_next(id.fd, NULL) != EV_UNREACHABLE);
	close(id.fd);
}

static void hotplug(void)
{
	struct cm_id wildcard = create_id(RDMA_PS_TCP), id = create_id(RDMA_PS_TCP);
	bool bound;

	TWICE(ucma_listen(wildcard, 1));
	plug("siw1");
	bound = ENDS(ucma_bind(id, addr_ip("10.4.0.1", 0)));
	topo_rdma_del("siw1");
	MUST_SUCCEED(bound && ucma_next(id.fd, NULL) != EV_DEVICE_REMOVAL);
	close(id.fd);
	close(wildcard.fd);
}

const struct scenario scenarios[] = {
	{ "a connection on rxe", rxe_connection },
	{ "a connection on siw", siw_connection },
	{ "a service lookup", lookup },
	{ "multicast", multicast },
	{ "a silent neighbour", silent_neighbour },
	{ "a neighbour's new MAC", new_mac },
	{ "hotplug", hotplug },
	{ "a connection on InfiniBand", ib_connection },
	{ "multicast on InfiniBand", ib_multicast },
	{ "a connect that times out", timeout },
	{ "a held request", held_request },
	{ "configfs", configfs },
	{ "the tool", tool },
	{}
};

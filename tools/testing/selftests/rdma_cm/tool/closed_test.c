// SPDX-License-Identifier: GPL-2.0
/*
 * rdmacm closed: each way in which a connection ends, as its two ends tell it.
 *
 *   rxe0 - rxe0_net  10.1.0.1      siw0 - siw0_net  10.2.0.1      ibsim0 -+- ibsim1
 *   brief (rxe or siw) - brief_net  10.6.0.1, for the cases that break it
 *
 * lab: ours full
 */
#include "ext.h"

#include <pthread.h>
#include <signal.h>

#include "ibsim.h"
#include "tool.h"

#define BRIEF_IP4	"10.6.0.1"
#define KEEPALIVE_MS	1000

FIXTURE(ending) {
	struct cm_id listener;
	struct conn conn;
	/* From read_endings(). */
	struct json_object *client, *server;
};

FIXTURE_VARIANT(ending) {
	const char *type;	/* NULL for the simulated fabric */
	const char *host;
	bool iwarp;
};

FIXTURE_VARIANT_ADD(ending, rxe) { "rxe", RXE_IP4 };
FIXTURE_VARIANT_ADD(ending, siw) { "siw", SIW_IP4, true };
FIXTURE_VARIANT_ADD(ending, ib) { NULL, IBSIM_GID(1, 1) };

FIXTURE_SETUP(ending)
{
	topo_begin();
	self->listener = ucma_new(RDMA_PS_TCP);
	if (!variant->type)
		needs_test_modules();
}

FIXTURE_TEARDOWN(ending)
{
	conn_close(&self->conn);
	topo_end();
}

/* What the harness gives a case, for the helpers that several cases share. */
#define CASE_ARGS	struct __test_metadata *_metadata, struct _test_data_ending *self, \
			const struct _fixture_variant_ending *variant

static union addr start_server(CASE_ARGS, const char *host)
{
	ASSERT_EQ(0, listen_on(self->listener, variant->type ? addr_ip(host, 0) :
				addr_ib(variant->host, RDMA_PS_TCP, getpid() % 30000 + 2000), 1));
	return ucma_src(self->listener);
}

static void connect_at(CASE_ARGS, const char *host)
{
	union addr src = variant->type ? NO_ADDR : addr_ib(IBSIM_GID(0, 1), RDMA_PS_TCP, 0);

	ASSERT_EQ(0, conn_open(&self->conn, self->listener, src,
			       start_server(_metadata, self, variant, host)));
}

static void connect_on_brief_device(CASE_ARGS)
{
	if (variant->type) {
		topo_dummy("brief_net", 6);
		topo_rdma_add("brief", variant->type, "brief_net");
	}
	connect_at(_metadata, self, variant, BRIEF_IP4);
}

static void keep_alive(struct __test_metadata *_metadata, struct cm_id id)
{
	ASSERT_EQ(0, ucma_set_u32(id, RDMA_OPTION_EXT, RDMA_OPTION_EXT_KEEPALIVE, KEEPALIVE_MS));
}

/* Closes what is left of the connection, which must then have one record for each end. */
static void read_endings(CASE_ARGS)
{
	struct json_object *json;
	bool server_first;

	conn_close(&self->conn);
	json = tool_json("closed last 2");
	ASSERT_EQ(2, json_object_array_length(json));
	server_first = number_at(json, "/0/id") > number_at(json, "/1/id");
	self->server = json_object_array_get_idx(json, !server_first);
	self->client = json_object_array_get_idx(json, server_first);
	ASSERT_EQ(getpid(), number_at(self->server, "/pid"));
	ASSERT_EQ(number_at(self->client, "/id") + 1, number_at(self->server, "/id"));
}

/* iWARP's close says neither who nor how, and only our ib_cm tells of a destroy or exit. */
static void expect_normal(CASE_ARGS, struct json_object *ender, struct json_object *other,
			  const char *how)
{
	bool told = !variant->iwarp && (!engine_is_stock() || !strcmp(how, "disconnect"));

	EXPECT_STREQ("local", text_at(ender, "/ended_by"));
	EXPECT_STREQ(how, text_at(ender, "/how"));
	EXPECT_STREQ(ABSENT, text_at(ender, "/reason"));
	EXPECT_STREQ(variant->iwarp ? "unknown" : "peer", text_at(other, "/ended_by"));
	EXPECT_STREQ(told ? how : "close", text_at(other, "/how"));
	EXPECT_STREQ(ABSENT, text_at(other, "/reason"));
	EXPECT_STREQ(ABSENT, text_at(other, "/event"));
}

static void disconnect(struct __test_metadata *_metadata, struct cm_id first, struct cm_id second)
{
	ASSERT_EQ(0, ucma_disconnect(first));
	ASSERT_EQ(0, expect_event(second.fd, EV_DISCONNECTED, NULL));
	ucma_disconnect(second);
	ASSERT_EQ(0, expect_event(first.fd, EV_DISCONNECTED, NULL));
}

TEST_F(ending, the_client_disconnects)
{
	const char *text;

	connect_at(_metadata, self, variant, variant->host);
	sleep(2);
	disconnect(_metadata, self->conn.client, self->conn.server);
	read_endings(_metadata, self, variant);
	expect_normal(_metadata, self, variant, self->client, self->server, "disconnect");

	EXPECT_LE(2000, number_at(self->client, "/lifetime_ms"));
	EXPECT_GT(DEADLINE_MS, number_at(self->client, "/lifetime_ms"));
	EXPECT_STREQ(variant->host, text_at(self->client, "/dst/addr"));
	EXPECT_STREQ(text_at(self->client, "/src/addr"), text_at(self->server, "/dst/addr"));
	EXPECT_EQ(number_at(self->client, "/dst/port"), number_at(self->server, "/src/port"));

	text = tool_text("closed pid %d since 1m", getpid());
	EXPECT_TRUE(contains(text, " closed_test("));
	EXPECT_TRUE(contains(text, " The connection was up for "));
	EXPECT_TRUE(contains(text, "s. This host ended it: its program disconnected."));
	EXPECT_TRUE(contains(text, variant->iwarp ? "and does not say which side began." :
					"The peer ended it: its program disconnected."));
	EXPECT_EQ(0, tool_count("why pid %d", getpid()));
}

TEST_F(ending, the_server_disconnects)
{
	connect_at(_metadata, self, variant, variant->host);
	disconnect(_metadata, self->conn.server, self->conn.client);
	read_endings(_metadata, self, variant);
	expect_normal(_metadata, self, variant, self->server, self->client, "disconnect");
}

TEST_F(ending, the_id_is_destroyed)
{
	connect_at(_metadata, self, variant, variant->host);
	ASSERT_LE(0, ucma_destroy(self->conn.client));
	ASSERT_EQ(0, expect_event(self->conn.server.fd, EV_DISCONNECTED, NULL));
	read_endings(_metadata, self, variant);
	expect_normal(_metadata, self, variant, self->client, self->server, "destroy");
}

static void be_client(union addr dst, bool iwarp)
{
	struct conn conn = {};

	if (conn_start(&conn, NO_ADDR, dst))
		_exit(1);
	if (!iwarp && !expect_event(conn.client.fd, EV_CONNECT_RESPONSE, NULL))
		ucma_establish(conn.client);
	pause();
}

TEST_F(ending, the_process_exits)
{
	union addr dst = start_server(_metadata, self, variant, variant->host);
	struct conn *conn = &self->conn;
	pid_t client = fork();

	if (!client)
		be_client(dst, variant->iwarp);
	EXPECT_EQ(0, conn_take(conn, self->listener));
	EXPECT_EQ(0, ucma_accept(conn->server, ucma_param(conn_server_qpn(conn), NULL, 0)));
	EXPECT_EQ(0, expect_event(conn->server.fd, EV_ESTABLISHED, NULL));
	usleep(QUIET_MS * 1000);
	kill(client, SIGKILL);
	ASSERT_EQ(client, waitpid(client, NULL, 0));
	ASSERT_EQ(0, expect_event(conn->server.fd, EV_DISCONNECTED, NULL));

	read_endings(_metadata, self, variant);
	EXPECT_EQ(client, number_at(self->client, "/pid"));
	expect_normal(_metadata, self, variant, self->client, self->server, "exit");
	EXPECT_TRUE(contains(text_at(self->client, "/text"), "its process exited"));
}

TEST_F(ending, it_is_killed)
{
	const char *text;

	connect_at(_metadata, self, variant, variant->host);
	ASSERT_EQ(1, tool_count("kill id %ld", number_at(tool_json("ids state established"),
							 "/0/id")));
	ASSERT_EQ(0, expect_event(self->conn.server.fd, EV_DISCONNECTED, NULL));
	ASSERT_EQ(0, expect_event(self->conn.client.fd, EV_DISCONNECTED, NULL));
	read_endings(_metadata, self, variant);

	EXPECT_TRUE(has(self->client, "", "ended_by=local how=kill reason=killed"));
	EXPECT_TRUE(has(self->client, "/killer", "uid=0 pid# comm=rdmacm"));
	EXPECT_TRUE(has(self->server, "", variant->iwarp ? "ended_by=unknown how=close" :
					  "ended_by=peer how=kill reason=peer_aborted"));
	EXPECT_STREQ(ABSENT, text_at(self->server, "/killer"));

	text = tool_text("closed reason killed last 1");
	EXPECT_TRUE(contains(text, " It was killed by rdmacm("));
	EXPECT_TRUE(contains(text, " Reason: killed; \"rdmacm why reason killed\" says "));
	text = tool_text("why reason killed last 1");
	EXPECT_TRUE(contains(text, text_at(self->client, "/text")));
}

TEST_F(ending, the_link_stays_down)
{
	connect_on_brief_device(_metadata, self, variant);
	keep_alive(_metadata, self->conn.client);
	if (variant->type)
		topo_ip("link set brief_net carrier off");
	else
		ibsim_set_port(0, 1, false);
	ASSERT_EQ(EV_DISCONNECTED, ucma_next(self->conn.client.fd, NULL));
	read_endings(_metadata, self, variant);
	if (!variant->type)
		ibsim_set_port(0, 1, true);

	EXPECT_TRUE(has(self->client, "", "ended_by=local how=keepalive reason=link_down"));
	EXPECT_STREQ(variant->type ? "link_down" : "port_down", text_at(self->client, "/event"));
	EXPECT_LE(KEEPALIVE_MS / 2, number_at(self->client, "/event_age_ms"));
	EXPECT_TRUE(contains(tool_text("why reason link_down last 1"),
			     variant->type ? "s earlier, the link of brief_net went down." :
					     "s earlier, the port of ibsim0 went down."));
}

TEST_F(ending, the_address_is_removed)
{
	if (!variant->type)
		SKIP(return, "a GID is no address of a netdev");
	connect_on_brief_device(_metadata, self, variant);
	keep_alive(_metadata, self->conn.client);
	topo_ip("address delete " BRIEF_IP4 "/24 dev brief_net");
	ASSERT_EQ(EV_DISCONNECTED, ucma_next(self->conn.client.fd, NULL));
	read_endings(_metadata, self, variant);

	EXPECT_TRUE(has(self->client, "", "ended_by=local how=addr_removal reason=addr_removed"));
	EXPECT_TRUE(has(self->client, "", "event=addr_removed"));
	EXPECT_TRUE(contains(text_at(self->client, "/text"), "its local address was removed."));
}

/* On 6.1, siw itself would close the connection of a netdev on its way out. */
static void *remove_device(void *type)
{
	if (!type)
		ibsim_remove();
	else if (!strcmp(type, "siw") && !kernel_is_at_least("6.12"))
		topo_rdma_try_del("brief");
	else
		topo_netdev_try_del("brief_net");
	return NULL;
}

/*
 * Both ends lose their device, and either may hear from the other first. This case comes
 * last, since it unloads the simulator.
 */
TEST_F(ending, the_device_is_removed)
{
	struct json_object *first;
	pthread_t remover;
	int event;

	connect_on_brief_device(_metadata, self, variant);
	/* The removal waits for siw's QPs. */
	ASSERT_EQ(0, pthread_create(&remover, NULL, remove_device, (void *)variant->type));
	do
		event = ucma_next(self->conn.client.fd, NULL);
	while (event >= 0 && event != EV_DEVICE_REMOVAL);
	EXPECT_EQ(EV_DEVICE_REMOVAL, event);
	usleep(QUIET_MS * 1000);
	read_endings(_metadata, self, variant);
	pthread_join(remover, NULL);

	first = strcmp(text_at(self->client, "/ended_by"), "local") ? self->server : self->client;
	EXPECT_TRUE(has(first, "", "ended_by=local how=device_removal reason=device_removed"));

	/* Its name is gone, but is still good for the history. */
	ASSERT_TRUE(WAIT_FOR(topo_rdma_index(text_at(first, "/device")) < 0));
	EXPECT_LE(1, tool_count("closed dev %s pid %d", text_at(first, "/device"), getpid()));
	EXPECT_TRUE(has(tool_json("why dev %s id %ld last 1", text_at(first, "/device"),
				  number_at(first, "/id")),
			"/0", "reason=device_removed how=device_removal lifetime_ms#"));
	if (variant->type)
		EXPECT_LE(1, tool_count("closed netdev brief_net pid %d", getpid()));
}

TEST(only_root_sees_the_endings_of_others)
{
	struct cm_id listener;
	struct conn conn = {};

	act_as(USER);
	listener = listener_new(RDMA_PS_TCP, RXE_IP4, 1);
	ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, ucma_src(listener)));
	act_as(0);
	ASSERT_LE(1, tool_count("kill uid %d", USER));
	ASSERT_TRUE(ucma_pending(conn.client.fd, DEADLINE_MS));

	act_as(USER);
	EXPECT_TRUE(contains(tool_text("closed"), "killed the connection. Reason: killed;"));
	EXPECT_STREQ(ABSENT, text_at(tool_json("closed reason killed"), "/0/killer"));
	/* The history outlasts a test, so this user is in no other. */
	act_as(USER + 100);
	EXPECT_STREQ("No connection has ended recently. ", tool_text("closed"));
}

static void build(void)
{
	topo_up(1 << TOPO_RXE | 1 << TOPO_SIW);
	if (getenv("MODULES"))
		ibsim_load();
}

TEST_MAIN_WITH(build)

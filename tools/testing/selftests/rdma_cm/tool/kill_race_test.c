// SPDX-License-Identifier: GPL-2.0
/*
 * KILL against the other ways in which a connection ends. A thread sends the request
 * itself, again and again: rdmacm starts too slowly to meet them.
 *
 *   rxe0 - rxe0_net  10.1.0.1      siw0 - siw0_net  10.2.0.1      ibsim0 -+- ibsim1
 *   brief (rxe) - brief_net  10.6.0.1
 *
 * lab: ours smp kernels=debug
 */
#include "transports.h"

#include <err.h>
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "ibsim.h"
#include "tool.h"

#include <rdma/rdma_cm_netlink.h>

/* The history keeps both ends of each. */
#define ROUNDS		(long_run() ? 100 : 16)
#define CROWD		8
#define MAX_IDS		512

struct killer {
	struct mnl_socket *sock;
	pthread_t thread;
	__u16 family;
	__u64 first_id;
	/* It asks for @count ids from @first_id on; with 0 it rests. */
	atomic_int count;
	atomic_bool stop;
	int killed;
};

static int on_reply(const struct nlmsghdr *nlh, void *data)
{
	struct killer *killer = data;
	struct nlattr *attr;

	mnl_attr_for_each(attr, nlh, GENL_HDRLEN) {
		int type = mnl_attr_get_type(attr);

		if (nlh->nlmsg_type != GENL_ID_CTRL && type == RDMA_CM_A_IDS)
			killer->killed += mnl_attr_get_payload_len(attr) / sizeof(__u64);
		if (nlh->nlmsg_type == GENL_ID_CTRL && type == CTRL_ATTR_FAMILY_ID)
			killer->family = mnl_attr_get_u16(attr);
	}
	return MNL_CB_OK;
}

static void ask(struct killer *killer, __u16 family, __u8 cmd, int type, size_t len,
		const void *value)
{
	__u64 buf[2 * MAX_IDS] = {};
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(buf);
	int ret;

	nlh->nlmsg_type = family;
	nlh->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
	((struct genlmsghdr *)mnl_nlmsg_put_extra_header(nlh, GENL_HDRLEN))->cmd = cmd;
	mnl_attr_put(nlh, type, len, value);
	ret = mnl_socket_sendto(killer->sock, nlh, nlh->nlmsg_len);
	while (ret > 0) {
		ret = mnl_socket_recvfrom(killer->sock, buf, sizeof(buf));
		ret = ret < 0 ? ret : mnl_cb_run(buf, ret, 0, 0, on_reply, killer);
	}
	if (ret)
		err(1, "netlink command %u", cmd);
}

static void *keep_killing(void *data)
{
	struct killer *killer = data;
	__u64 ids[MAX_IDS];

	for (int i = 0; i < MAX_IDS; i++)
		ids[i] = killer->first_id + i;
	while (!killer->stop) {
		int count = killer->count;

		if (count)
			ask(killer, killer->family, RDMA_CM_CMD_KILL, RDMA_CM_A_IDS,
			    count * sizeof(*ids), ids);
		else
			usleep(100);
	}
	return NULL;
}

/* It aims at the ids that this namespace makes from now on. */
static void killer_start(struct killer *killer)
{
	struct cm_id mark = ucma_new(RDMA_PS_TCP);

	*killer = (struct killer){
		.sock = mnl_socket_open(NETLINK_GENERIC),
		.first_id = number_at(tool_json("ids state idle pid %d", getpid()), "/0/id") + 1,
	};
	close(mark.fd);
	ask(killer, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, CTRL_ATTR_FAMILY_NAME,
	    sizeof(RDMA_CM_GENL_NAME), RDMA_CM_GENL_NAME);
	if (pthread_create(&killer->thread, NULL, keep_killing, killer))
		errx(1, "cannot start a thread");
}

/* Each end has one record, and it says "killed" only if the killer was told so. */
static void killer_finish(struct __test_metadata *_metadata, struct killer *killer, int connections)
{
	killer->stop = true;
	pthread_join(killer->thread, NULL);
	TH_LOG("KILL found %d of %d ends established", killer->killed, 2 * connections);
	EXPECT_TRUE(WAIT_FOR(tool_count("closed pid %d", getpid()) == 2 * connections));
	EXPECT_GE(killer->killed, tool_count("closed pid %d reason killed", getpid()));
	EXPECT_EQ(0, tool_count("ids state established"));
}

TEST_F(each, against_disconnect_and_destroy)
{
	struct conn *conn = &self->conn;
	struct killer killer;

	killer_start(&killer);
	for (int round = 0; round < ROUNDS; round++) {
		ASSERT_EQ(0, conn_open(conn, self->listener, NO_ADDR, self->dst));
		killer.count = 2 * (round + 1);
		usleep(rand() % 500);
		if (round % 2)
			ucma_disconnect(conn->client);
		conn_close(conn);
	}
	killer_finish(_metadata, &killer, ROUNDS);
}

TEST_F(scratch, against_device_removal)
{
	int rounds = ROUNDS / CROWD, ids = 0;
	struct killer killer;

	topo_dummy("brief_net", 6);
	killer_start(&killer);
	for (int round = 0; round < rounds; round++) {
		struct conn crowd[CROWD] = {};
		struct cm_id listener;
		pid_t remover;

		topo_rdma_add("brief", "rxe", "brief_net");
		listener = listener_new(RDMA_PS_TCP, "10.6.0.1", 1);
		for (int i = 0; i < CROWD; i++)
			ASSERT_EQ(0, conn_open(&crowd[i], listener, NO_ADDR, ucma_src(listener)));

		remover = fork();
		if (!remover)
			_exit(!!topo_rdma_try_del("brief"));
		/* The first id to be told that its device goes is the sign. */
		ucma_pending(listener.fd, round % 2 ? DEADLINE_MS : 0);
		killer.count = ids += 2 * CROWD + 1;
		ASSERT_EQ(remover, waitpid(remover, NULL, 0));
		for (int i = 0; i < CROWD; i++)
			conn_close(&crowd[i]);
		close(listener.fd);
	}
	killer_finish(_metadata, &killer, rounds * CROWD);
}

/* The last process of a namespace exits while its connections are being killed. */
static void live_briefly(union addr dst, int go)
{
	struct conn crowd[CROWD] = {};
	struct killer killer;

	if (unshare(CLONE_NEWNET))
		err(1, "unshare");
	killer_start(&killer);
	for (int i = 0; i < CROWD; i++)
		if (conn_start(&crowd[i], NO_ADDR, dst) ||
		    expect_event(crowd[i].client.fd, EV_CONNECT_RESPONSE, NULL) ||
		    ucma_establish(crowd[i].client))
			_exit(1);
	if (read(go, &(char){ 0 }, 1) != 1)
		_exit(1);
	killer.count = CROWD;
	usleep(getpid() % 8 * 100);
	_exit(0);
}

TEST_F(scratch, against_namespace_exit)
{
	struct cm_id listener = ucma_new(RDMA_PS_TCP);
	union addr dst;
	int go[2], status;

	ibsim_load();
	dst = addr_ib(IBSIM_GID(1, 1), RDMA_PS_TCP, 7000);
	ASSERT_EQ(0, listen_on(listener, dst, CROWD));
	ASSERT_EQ(0, pipe(go));
	for (int round = 0; round < ROUNDS / CROWD; round++) {
		struct conn crowd[CROWD] = {};
		pid_t tenant = fork();

		if (!tenant)
			live_briefly(dst, go[0]);
		for (int i = 0; i < CROWD; i++) {
			ASSERT_EQ(0, conn_take(&crowd[i], listener));
			ASSERT_LE(0, ucma_migrate(&crowd[i].server, ucma_open()));
			ASSERT_EQ(0, ucma_accept(crowd[i].server, ucma_param(fake_qpn(), NULL, 0)));
			ASSERT_EQ(0, expect_event(crowd[i].server.fd, EV_ESTABLISHED, NULL));
		}
		ASSERT_EQ(1, write(go[1], "", 1));
		ASSERT_EQ(tenant, waitpid(tenant, &status, 0));
		EXPECT_EQ(0, status);

		/* Whichever came first, each peer is told. */
		for (int i = 0; i < CROWD; i++) {
			EXPECT_EQ(0, expect_event(crowd[i].server.fd, EV_DISCONNECTED, NULL));
			close(crowd[i].server.fd);
		}
	}
	close(listener.fd);
	ibsim_unload();
}

TEST_MAIN_WITH(topo_basic)

// SPDX-License-Identifier: GPL-2.0
/*
 * What librdmacm and operators see from outside: the node, sysfs, the sysctl,
 * netlink discovery, "rdma resource" and the tracepoints.
 *
 *   rxe0 - dummy 10.1.0.1      siw0 - dummy 10.2.0.1
 */
#include "../lib/transports.h"

#include <libmnl/libmnl.h>
#include <rdma/rdma_netlink.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#define MAX_BACKLOG	"/proc/sys/net/rdma_ucm/max_backlog"
#define TRACING		"/sys/kernel/tracing/instances/rdma_cm_test"

TEST(node_and_sysfs)
{
	char number[32];
	struct stat st;

	ASSERT_EQ(0, stat(UCMA_PATH, &st));
	EXPECT_EQ(S_IFCHR | 0666, st.st_mode);
	snprintf(number, sizeof(number), "%u:%u", major(st.st_rdev), minor(st.st_rdev));
	EXPECT_STREQ(number, file_read("/sys/class/misc/rdma_cm/dev"));
	EXPECT_STREQ("4", file_read("/sys/class/misc/rdma_cm/abi_version"));
}

TEST(sysctl)
{
	struct stat st;

	ASSERT_EQ(0, stat(MAX_BACKLOG, &st));
	EXPECT_EQ(S_IFREG | 0644, st.st_mode);
	EXPECT_EQ(1024, file_read_long(MAX_BACKLOG));
	EXPECT_EQ(-EINVAL, file_write(MAX_BACKLOG, "many"));
	EXPECT_EQ(0, file_write(MAX_BACKLOG, "7"));
	EXPECT_EQ(7, file_read_long(MAX_BACKLOG));
	EXPECT_EQ(0, file_write(MAX_BACKLOG, "1024"));
	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	EXPECT_NE(0, access(MAX_BACKLOG, F_OK));
}

struct chardev {
	__u64 abi;
	__u64 number;
	char name[32];
};

static int ask_for_chardev(struct chardev *found)
{
	struct mnl_socket *sock = mnl_socket_open(NETLINK_RDMA);
	__u32 buf[256];
	struct nlmsghdr *msg = mnl_nlmsg_put_header(buf);
	struct nlattr *attr;

	msg->nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_GET_CHARDEV);
	msg->nlmsg_flags = NLM_F_REQUEST;
	mnl_attr_put_strz(msg, RDMA_NLDEV_ATTR_CHARDEV_TYPE, "rdma_cm");
	if (!sock || mnl_socket_sendto(sock, msg, msg->nlmsg_len) < 0 ||
	    mnl_socket_recvfrom(sock, buf, sizeof(buf)) < 0)
		return -errno;
	mnl_socket_close(sock);
	if (msg->nlmsg_type == NLMSG_ERROR)
		return *(int *)mnl_nlmsg_get_payload(msg);

	mnl_attr_for_each(attr, msg, 0) {
		if (mnl_attr_get_type(attr) == RDMA_NLDEV_ATTR_CHARDEV_ABI)
			found->abi = mnl_attr_get_u64(attr);
		if (mnl_attr_get_type(attr) == RDMA_NLDEV_ATTR_CHARDEV)
			found->number = mnl_attr_get_u64(attr);
		if (mnl_attr_get_type(attr) == RDMA_NLDEV_ATTR_CHARDEV_NAME)
			snprintf(found->name, sizeof(found->name), "%s", mnl_attr_get_str(attr));
	}
	return 0;
}

TEST(netlink_discovery_loads_the_module)
{
	const char *text = file_read("/sys/module/rdma_ucm/version");
	struct chardev found = {};
	char version[32];
	struct stat st;

	snprintf(version, sizeof(version), "%s", text ?: "");
	/* Only a modular build can be asked for by its alias. */
	if (!access("/sys/module/rdma_ucm/initstate", F_OK))
		ASSERT_EQ(0, run("rmmod rdma_ucm"));
	ASSERT_EQ(0, ask_for_chardev(&found));
	EXPECT_STREQ(version, file_read("/sys/module/rdma_ucm/version") ?: "");
	ASSERT_EQ(0, stat(UCMA_PATH, &st));
	EXPECT_EQ(RDMA_USER_CM_ABI_VERSION, found.abi);
	EXPECT_EQ(st.st_rdev, found.number);
	EXPECT_STREQ("rdma_cm", found.name);
}

/* The number of lines of @text that contain all of @words, which ends with NULL. */
static int count_lines(const char *text, const char * const *words)
{
	char *copy = strdup(text), *rest = copy, *line;
	int count = 0;

	while ((line = strsep(&rest, "\n"))) {
		const char * const *word = words;

		while (*word && strstr(line, *word))
			word++;
		count += !*word;
	}
	free(copy);
	return count;
}

#define LINES(text, ...) count_lines(text, (const char *[]){ __VA_ARGS__, NULL })

TEST_F(each, resource_listing)
{
	struct cm_id bound = ucma_new(RDMA_PS_UDP), routed = ucma_new(RDMA_PS_TCP);
	struct cm_id wildcard = ucma_new(RDMA_PS_TCP), no_device = ucma_new(RDMA_PS_TCP);
	char pid[32], link[32], src[48], dst[48], qpn[32];
	struct conn *conn = &self->conn;
	const char *list;

	ASSERT_EQ(0, ucma_bind(bound, addr_ip(variant->ip4, 7001)));
	ASSERT_EQ(0, resolve_route(routed, NO_ADDR, addr_ip(variant->ip4, 7002)));
	ASSERT_EQ(0, listen_on(wildcard, addr_ip("0.0.0.0", 7003), 0));
	ASSERT_EQ(0, ucma_bind(no_device, addr_ip("0.0.0.0", 7004)));
	ASSERT_EQ(0, conn_open(conn, self->listener, NO_ADDR, self->dst));

	snprintf(pid, sizeof(pid), "pid %d ", getpid());
	snprintf(link, sizeof(link), "link %s/", variant->device);
	snprintf(src, sizeof(src), "src-addr %s:%u ", variant->ip4, addr_port(self->dst));
	snprintf(dst, sizeof(dst), "dst-addr %s:%u", variant->ip4, addr_port(self->dst));
	snprintf(qpn, sizeof(qpn), "lqpn %u ", variant->iwarp ? conn->client_qp->qp->qp_num :
							       conn->request.param.conn.qp_num);
	list = run_output("rdma resource show cm_id");
	ASSERT_NE(NULL, list);
	EXPECT_EQ(7, LINES(list, pid, "comm discovery_test"));
	EXPECT_EQ(1, LINES(list, link, "state ADDR_BOUND", "ps UDP", ":7001"));
	EXPECT_EQ(1, LINES(list, link, "state ROUTE_RESOLVED", "ps TCP", ":7002"));
	EXPECT_EQ(2, LINES(list, "state LISTEN", "src-addr 0.0.0.0:7003"));
	EXPECT_EQ(0, LINES(list, ":7004"));
	EXPECT_EQ(1, LINES(list, link, "state LISTEN", src));
	EXPECT_EQ(1, LINES(list, link, "state CONNECT", src));
	EXPECT_EQ(1, LINES(list, link, "state CONNECT", "qp-type RC", qpn, dst));
	if (_metadata->exit_code)
		TH_LOG("%s", list);

	conn_close(conn);
	close(wildcard.fd);
	list = run_output("rdma resource show cm_id");
	ASSERT_NE(NULL, list);
	EXPECT_EQ(3, LINES(list, pid));
}

static int traced_activity(void)
{
	struct cm_id rc = listener_new(RDMA_PS_TCP, RXE_IP4, 0);
	struct cm_id ud = listener_new(RDMA_PS_UDP, RXE_IP4, 0);
	struct conn good = {}, refused = {}, sidr = { .client = ucma_new(RDMA_PS_UDP) };
	int ret;

	topo_rdma_add("rxe9", "rxe", "plain0");
	topo_rdma_del("rxe9");
	ret = conn_start(&refused, NO_ADDR, ucma_src(rc)) ?: conn_take(&refused, rc) ?:
	      ucma_reject(refused.server, 0, NULL, 0) ?:
	      conn_start(&sidr, NO_ADDR, ucma_src(ud)) ?: conn_take(&sidr, ud) ?:
	      ucma_establish(sidr.server) ?:
	      conn_open(&good, rc, NO_ADDR, ucma_src(rc)) ?: ucma_disconnect(good.client) ?:
	      expect_event(rc.fd, EV_DISCONNECTED, NULL) ?: ucma_disconnect(good.server);
	conn_close(&good);
	return ret;
}

TEST(tracepoints)
{
	static const char * const fired[] = {
		"cm_send_req:", "cm_send_rep:", "cm_send_rtu:", "cm_send_rej:", "cm_send_mra:",
		"cm_send_sidr_req:", "cm_send_sidr_rep:", "cm_sent_dreq:", "cm_sent_drep:",
		"cm_disconnect:", "cm_id_attach:", "cm_id_destroy:", "cm_req_handler:",
		"cm_event_handler:", "cm_event_done:", "cm_add_one:", "cm_remove_one:",
	};
	const char *trace;

	if (access("/sys/kernel/tracing/instances", F_OK))
		SKIP(return, "this kernel has no tracefs");
	ASSERT_EQ(0, mkdir(TRACING, 0755));
	/* Only kernel clients reach these two. */
	EXPECT_EQ(0, access(TRACING "/events/rdma_cma/cm_qp_create", F_OK));
	EXPECT_EQ(0, access(TRACING "/events/rdma_cma/cm_qp_destroy", F_OK));
	EXPECT_EQ(0, file_write(TRACING "/events/rdma_cma/enable", "1"));
	EXPECT_EQ(0, traced_activity());
	trace = file_read(TRACING "/trace") ?: "";
	for (size_t i = 0; i < ARRAY_SIZE(fired); i++) {
		EXPECT_NE(NULL, strstr(trace, fired[i]))
			TH_LOG("%s", fired[i]);
	}
	EXPECT_EQ(0, rmdir(TRACING));
}

TEST_MAIN_WITH(topo_basic)

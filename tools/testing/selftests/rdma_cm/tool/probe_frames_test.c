// SPDX-License-Identifier: GPL-2.0
/*
 * The probe's check that frames of the path's size get through. This process is
 * the server. Both ends have jumbo frames, and nft plays a switch that has not.
 *
 *   rdmacm probe - rxe_near ===== rxe_far - server
 *
 * lab: short
 */
#include "harness.h"

#include <fcntl.h>
#include <sys/wait.h>

#include "crossover.h"
#include "filter.h"
#include "tool.h"

static void build(void)
{
	crossover_build();
	topo_ip("link set near mtu 9000\nlink set far mtu 9000");
}

FIXTURE(frames) {
	struct cm_id listener;
	struct conn conn;
	FILE *probe;
	int status;
	char output[4096];
};

FIXTURE_SETUP(frames)
{
	self->listener = listener_new(RDMA_PS_TCP, FAR_IP4, 1);
}

FIXTURE_TEARDOWN(frames)
{
	filter_end();
}

/* Starts a probe, and accepts it with a receive posted. */
static int serve(FIXTURE_DATA(frames) * self, const char *flags)
{
	struct conn *conn = &self->conn;
	char command[128];
	int ret;

	snprintf(command, sizeof(command), "exec rdmacm %s probe %s:%u src %s", flags, FAR_IP4,
		 addr_port(ucma_src(self->listener)), NEAR_IP4);
	self->probe = popen(command, "r");
	ret = expect_event(self->listener.fd, EV_CONNECT_REQUEST, &conn->request);
	if (ret)
		return ret;
	conn->server = (struct cm_id){ self->listener.fd, conn->request.id };
	conn->server_qp = qp_create(conn->server, IBV_QPT_RC);
	if (!conn->server_qp)
		return -1;
	return qp_activate(conn->server_qp, conn->server) ?: qp_post_recv(conn->server_qp) ?:
	       ucma_accept(conn->server, ucma_param(conn->server_qp->qp->qp_num, NULL, 0)) ?:
	       expect_event(conn->server.fd, EV_ESTABLISHED, NULL);
}

/* Waits for the probe's end. Returns whether the server's QP has noticed nothing. */
static bool finish(FIXTURE_DATA(frames) * self)
{
	struct qp *qp = self->conn.server_qp;
	struct ibv_qp_init_attr init;
	struct ibv_async_event event;
	struct ibv_qp_attr attr;
	struct ibv_wc wc;
	bool untouched;

	self->output[fread(self->output, 1, sizeof(self->output) - 1, self->probe)] = '\0';
	self->status = WEXITSTATUS(pclose(self->probe));
	fcntl(qp->context->async_fd, F_SETFL, O_NONBLOCK);
	untouched = !ibv_poll_cq(qp->cq, 1, &wc) && ibv_get_async_event(qp->context, &event) &&
		    !ibv_query_qp(qp->qp, &attr, IBV_QP_STATE, &init) &&
		    attr.qp_state == IBV_QPS_RTS;
	qp_destroy(qp);
	ucma_destroy(self->conn.server);
	return untouched;
}

#define PROBE(flags) do {			\
	ASSERT_EQ(0, serve(self, flags));	\
	ASSERT_TRUE(finish(self));		\
} while (0)

/* The PSN is random, and each half of its range has a way of its own. */
TEST_F(frames, get_through)
{
	for (int i = 0; i < (long_run() ? 20 : 4); i++) {
		PROBE("");
		EXPECT_EQ(0, self->status);
		EXPECT_TRUE(contains(self->output, "\nframes   ok "));
		EXPECT_TRUE(contains(self->output, "frames of 4096 bytes reach the peer\n"));
	}
}

TEST_F(frames, too_long_for_the_switch)
{
	struct json_object *json;

	ASSERT_EQ(0, filter_drop("input", ROCE_PACKETS " meta length > 1500"));
	PROBE("-j");
	json = json_tokener_parse(self->output);
	EXPECT_EQ(4, self->status);
	EXPECT_STREQ("true", text_at(json, "/2/ok"));
	EXPECT_STREQ("lost", text_at(json, "/2/frames/result"));
	EXPECT_EQ(4096, number_at(json, "/2/frames/mtu"));
	EXPECT_EQ(1024, number_at(json, "/2/frames/largest"));
	EXPECT_STREQ("frames", text_at(json, "/3/step"));
	EXPECT_STREQ("false", text_at(json, "/3/ok"));
	EXPECT_STREQ("mtu_mismatch", text_at(json, "/3/failure/reason"));
}

/* The payload would fit, but not with its headers. */
TEST_F(frames, just_too_long)
{
	ASSERT_EQ(0, filter_drop("input", ROCE_PACKETS " meta length > 4150"));
	PROBE("");
	EXPECT_EQ(4, self->status);
	EXPECT_TRUE(contains(self->output, "\nframes   FAILED "));
	EXPECT_TRUE(contains(self->output, "frames of 4096 bytes do not reach the peer\n"));
	EXPECT_TRUE(contains(self->output, " 2048."));
}

/* Byte 8 is the opcode, where 10 is a WRITE of one packet. */
#define WRITES ROCE_PACKETS " @th,64,8 10"

TEST_F(frames, all_lost_is_no_mismatch)
{
	struct json_object *json;

	ASSERT_EQ(0, filter_drop("input", WRITES));
	PROBE("-j");
	json = json_tokener_parse(self->output);
	EXPECT_EQ(0, self->status);
	EXPECT_EQ(3, json_object_array_length(json));
	EXPECT_STREQ("unchecked", text_at(json, "/2/frames/result"));
	EXPECT_TRUE(contains(text_at(json, "/2/frames/text"), "not even a tiny one"));
}

/* The first size is tried for 625 ms, and the last ends after 3750. */
TEST_F(frames, short_outage_is_no_mismatch)
{
	ASSERT_EQ(0, filter_drop("input", WRITES));
	ASSERT_EQ(0, serve(self, ""));
	sleep(1);
	ASSERT_EQ(0, filter_end());
	ASSERT_TRUE(finish(self));
	EXPECT_EQ(0, self->status);
	EXPECT_TRUE(contains(self->output, "frames of 4096 bytes reach the peer\n"));
}

TEST_F(frames, server_hangs_up)
{
	ASSERT_EQ(0, filter_drop("input", ROCE_PACKETS " meta length > 1500"));
	ASSERT_EQ(0, serve(self, ""));
	ASSERT_EQ(0, ucma_disconnect(self->conn.server));
	ASSERT_TRUE(finish(self));
	EXPECT_EQ(0, self->status);
	EXPECT_TRUE(contains(self->output, "not checked: the connection ended first\n"));
}

TEST_MAIN_WITH(build)

// SPDX-License-Identifier: GPL-2.0
/*
 * The extensions as programs reach them: through an unmodified librdmacm.
 *
 *   siw9, then rxe9 - dummy 10.3.0.1      rxe0 - dummy 10.1.0.1
 */
#include "../lib/harness.h"

#include <pthread.h>
#include <rdma/rdma_cma.h>
#include <rdma/rdma_cm_ext.h>
#include <rdma/rdma_verbs.h>

static const struct ibv_qp_init_attr uc_attr = {
	.qp_type = IBV_QPT_UC,
	.sq_sig_all = 1,
	.cap = { .max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1 },
};

struct server {
	struct rdma_cm_id *listener;
	char message[16];
	int error;
};

static int receive_one(struct server *server)
{
	struct ibv_qp_init_attr attr = uc_attr;
	struct rdma_cm_id *id;
	struct ibv_mr *mr;
	struct ibv_wc wc;

	if (rdma_get_request(server->listener, &id) || (!id->qp && rdma_create_qp(id, NULL, &attr)))
		return errno;
	mr = rdma_reg_msgs(id, server->message, sizeof(server->message));
	if (!mr || rdma_post_recv(id, NULL, server->message, sizeof(server->message), mr))
		return errno;
	if (rdma_accept(id, NULL)) {
		int error = errno;

		rdma_reject(id, NULL, 0);
		return error;
	}
	return rdma_get_recv_comp(id, &wc) == 1 && wc.status == IBV_WC_SUCCESS ? 0 : EIO;
}

static void *serve(void *arg)
{
	struct server *server = arg;

	server->error = receive_one(server);
	return NULL;
}

/* Returns the server's errno. */
static int send_one(struct __test_metadata *_metadata, struct rdma_cm_id *listener,
		    struct rdma_cm_id *client)
{
	struct server server = { .listener = listener };
	char message[] = "unreliable";
	struct ibv_mr *mr = rdma_reg_msgs(client, message, sizeof(message));
	pthread_t thread;

	ASSERT_NE(NULL, mr);
	ASSERT_EQ(IBV_QPT_UC, client->qp->qp_type);
	ASSERT_EQ(0, rdma_listen(listener, 1));
	ASSERT_EQ(0, pthread_create(&thread, NULL, serve, &server));
	if (!rdma_connect(client, NULL))
		ASSERT_EQ(0, rdma_post_send(client, NULL, message, sizeof(message), mr, 0));
	ASSERT_EQ(0, pthread_join(thread, NULL));
	if (!server.error)
		EXPECT_STREQ(message, server.message);
	return server.error;
}

TEST(uc_endpoints)
{
	struct rdma_addrinfo hints = { .ai_port_space = RDMA_PS_TCP, .ai_qp_type = IBV_QPT_UC };
	struct ibv_qp_init_attr attr = uc_attr;
	struct rdma_addrinfo *active, *passive;
	struct rdma_cm_id *listener, *client;

	ASSERT_EQ(0, rdma_getaddrinfo(RXE_IP4, "7000", &hints, &active));
	hints.ai_flags = RAI_PASSIVE;
	ASSERT_EQ(0, rdma_getaddrinfo(RXE_IP4, "7000", &hints, &passive));
	ASSERT_EQ(0, rdma_create_ep(&listener, passive, NULL, &attr));
	ASSERT_EQ(0, rdma_create_ep(&client, active, NULL, &attr));
	EXPECT_EQ(DIFFERS("an id created as UC is not turned into RC", 0, EINVAL),
		  send_one(_metadata, listener, client));
}

static int set_ext(struct rdma_cm_id *id, int name, void *value, size_t size)
{
	return rdma_set_option(id, RDMA_OPTION_EXT, name, value, size) ? errno : 0;
}

TEST(uc_on_a_named_device)
{
	int unknown = DIFFERS("RDMA_OPTION_EXT exists", 0, ENOSYS);
	struct rdma_ext_device device = { .name = "rxe9" };
	union addr addr = addr_ip(PLAIN_IP4, 7000);
	struct ibv_qp_init_attr attr = uc_attr;
	struct rdma_cm_id *ids[2];
	__u32 type = IBV_QPT_UC;

	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(0, rdma_create_id(NULL, &ids[i], NULL, RDMA_PS_TCP));
		ASSERT_EQ(unknown, set_ext(ids[i], RDMA_OPTION_EXT_QP_TYPE, &type, sizeof(type)));
		ASSERT_EQ(unknown,
			  set_ext(ids[i], RDMA_OPTION_EXT_DEVICE, &device, sizeof(device)));
	}
	ASSERT_EQ(0, rdma_bind_addr(ids[0], &addr.sa));
	ASSERT_STREQ(unknown ? "siw9" : "rxe9", ibv_get_device_name(ids[0]->verbs->device));
	if (unknown)
		return;
	ASSERT_EQ(0, rdma_resolve_addr(ids[1], NULL, &addr.sa, DEADLINE_MS));
	ASSERT_EQ(0, rdma_resolve_route(ids[1], DEADLINE_MS));
	ASSERT_EQ(0, rdma_create_qp(ids[1], NULL, &attr));
	EXPECT_EQ(0, send_one(_metadata, ids[0], ids[1]));
}

static void topology(void)
{
	topo_basic();
	topo_rdma_add("siw9", "siw", "plain0");
	topo_rdma_add("rxe9", "rxe", "plain0");
}

TEST_MAIN_WITH(topology)

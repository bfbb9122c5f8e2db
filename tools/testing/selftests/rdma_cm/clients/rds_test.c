// SPDX-License-Identifier: GPL-2.0
/*
 * The distribution's RDS over its RDMA transport, between two addresses of one
 * rxe device; rds_rdma does not use iWARP devices.
 *
 *   rxe0 - rds0 (dummy)  10.1.0.1  10.1.0.2  fd00:1::1  fd00:1::2
 */
#include <err.h>
#include <linux/rds.h>
#include <poll.h>

#include "../lib/harness.h"

#define MESSAGES	8
#define MESSAGE_SIZE	10000

static bool has_rds_rdma;

FIXTURE(rds) { int fd[2]; union addr addr[2]; };
FIXTURE_VARIANT(rds) { const char *ip[2]; };
FIXTURE_VARIANT_ADD(rds, ipv4) { { "10.1.0.1", "10.1.0.2" } };
FIXTURE_VARIANT_ADD(rds, ipv6) { { "fd00:1::1", "fd00:1::2" } };

FIXTURE_SETUP(rds)
{
	int transport = RDS_TRANS_IB;

	if (!has_rds_rdma)
		SKIP(return, "this kernel has no rds_rdma");
	for (int i = 0; i < 2; i++) {
		ASSERT_TRUE(WAIT_FOR(topo_has_gid("rxe0", variant->ip[i])));
		self->addr[i] = addr_ip(variant->ip[i], 4000);
		self->fd[i] = socket(AF_RDS, SOCK_SEQPACKET, 0);
		ASSERT_LE(0, self->fd[i]);
		ASSERT_EQ(0, setsockopt(self->fd[i], SOL_RDS, SO_RDS_TRANSPORT, &transport,
					sizeof(transport)));
		ASSERT_EQ(0, bind(self->fd[i], &self->addr[i].sa, addr_size(self->addr[i])));
	}
}

FIXTURE_TEARDOWN(rds)
{
	close(self->fd[0]);
	close(self->fd[1]);
}

TEST_F(rds, messages_arrive_intact)
{
	static char sent[MESSAGE_SIZE], got[MESSAGE_SIZE];

	for (int i = 0; i < MESSAGES; i++) {
		int from = i % 2, to = !from;
		struct pollfd ready = { .fd = self->fd[to], .events = POLLIN };

		fill_pattern(sent, sizeof(sent), i);
		ASSERT_EQ(sizeof(sent), sendto(self->fd[from], sent, sizeof(sent), 0,
					       &self->addr[to].sa, addr_size(self->addr[to])));
		ASSERT_EQ(1, poll(&ready, 1, DEADLINE_MS));
		ASSERT_EQ(sizeof(got), recv(self->fd[to], got, sizeof(got), 0));
		ASSERT_EQ(0, memcmp(sent, got, sizeof(sent)));
	}
	EXPECT_EQ(0, run("rdma resource show cm_id state CONNECT | grep rds_rdma | grep -qF %s",
			 variant->ip[1]));
}

static void unload(void)
{
	/* Connections outlive their sockets; removing the device waits for them. */
	topo_end();
	if (run("modprobe -r rds_rdma"))
		warnx("cannot remove rds_rdma");
}

static void build(void)
{
	topo_dummy("rds0", 1);
	topo_ip("address add 10.1.0.2/24 dev rds0\n"
		"address add fd00:1::2/64 dev rds0 nodad");
	topo_rdma_add("rxe0", "rxe", "rds0");
	if (run("modprobe -qn rds_rdma"))
		return;
	if (run("modprobe rds_rdma"))
		exit(KSFT_FAIL);
	has_rds_rdma = true;
	at_program_exit(unload);
}

TEST_MAIN_WITH(build)

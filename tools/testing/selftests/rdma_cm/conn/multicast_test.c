// SPDX-License-Identifier: GPL-2.0
/*
 * Joining and leaving multicast groups on RoCE.
 *
 *   rxe0 - dummy 10.1.0.1      siw0 - dummy 10.2.0.1
 *
 * lab: short
 */
#include "../lib/harness.h"
#include "../lib/conn.h"

#define GROUP		TEST_GROUP
/* GROUP as /proc/net/igmp prints it. */
#define GROUP_HEX	"030201EF"
#define MEMBER_UID	0xabcdef
#define FULL		RDMA_MC_JOIN_FLAG_FULLMEMBER
#define SEND_ONLY	RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER
/* ENOTSUPP, which the kernel does not export. */
#define KERNEL_ENOTSUPP	524

static bool igmp_member(void)
{
	return strstr(file_read("/proc/net/igmp"), GROUP_HEX);
}

FIXTURE(ud) {
	struct cm_id id;
	union addr group;
};

FIXTURE_SETUP(ud)
{
	needs_roce();
	self->id = ucma_new(RDMA_PS_UDP);
	self->group = addr_ip(GROUP, 0);
	ASSERT_EQ(0, ucma_bind(self->id, addr_ip(RXE_IP4, 0)));
}

FIXTURE_TEARDOWN(ud)
{
	close(self->id.fd);
	EXPECT_FALSE(igmp_member());
}

TEST_F(ud, join_and_leave)
{
	union addr mgid = addr_ip("::ffff:" GROUP, 0);
	struct rdma_ucm_event_resp event;
	struct rdma_ucm_ud_param *ud = &event.param.ud;

	for (int legacy = 0; legacy < 2; legacy++) {
		int member = legacy ? ucma_join_ip(self->id, self->group, MEMBER_UID) :
				      ucma_join(self->id, self->group, FULL, MEMBER_UID);

		/* Memberships are numbered apart from ids. */
		ASSERT_EQ(0, member);
		ASSERT_EQ(EV_MULTICAST_JOIN, ucma_next(self->id.fd, &event));
		EXPECT_EQ(MEMBER_UID, event.uid);
		EXPECT_EQ(member, event.id);
		EXPECT_EQ(0, event.status);
		EXPECT_EQ(0xffffff, ud->qp_num);
		EXPECT_EQ(DEFAULT_QKEY, ud->qkey);
		EXPECT_EQ(0, ud->private_data_len);
		EXPECT_EQ(1, ud->ah_attr.is_global);
		EXPECT_EQ(existing ? existing->port : 1, ud->ah_attr.port_num);
		EXPECT_EQ(64, ud->ah_attr.grh.hop_limit);
		EXPECT_EQ(0, memcmp(ud->ah_attr.grh.dgid, &mgid.in6.sin6_addr, 16));
		EXPECT_TRUE(igmp_member());

		EXPECT_EQ(-EINVAL, ucma_leave(ucma_open(), member));
		EXPECT_EQ(1, ucma_leave(self->id.fd, member));
		EXPECT_EQ(-ENOENT, ucma_leave(self->id.fd, member));
		EXPECT_FALSE(igmp_member());
	}
	EXPECT_EQ(2, ucma_destroy(self->id));
}

TEST_F(ud, send_only_skips_igmp)
{
	ASSERT_EQ(0, ucma_join(self->id, self->group, SEND_ONLY, MEMBER_UID));
	ASSERT_EQ(EV_MULTICAST_JOIN, ucma_next(self->id.fd, NULL));
	EXPECT_FALSE(igmp_member());
}

TEST_F(ud, leaving_send_only_keeps_a_full_member)
{
	struct cm_id sender = ucma_new(RDMA_PS_UDP);
	int member;

	ASSERT_EQ(0, ucma_join(self->id, self->group, FULL, MEMBER_UID));
	ASSERT_EQ(0, ucma_bind(sender, addr_ip(RXE_IP4, 0)));
	member = ucma_join(sender, self->group, SEND_ONLY, MEMBER_UID);
	ASSERT_EQ(0, ucma_leave(sender.fd, member));
	EXPECT_TRUE(igmp_member());
}

TEST_F(ud, leave_drops_an_unfetched_event)
{
	int member = ucma_join(self->id, self->group, FULL, MEMBER_UID);

	ASSERT_TRUE(ucma_pending(self->id.fd, DEADLINE_MS));
	EXPECT_EQ(0, ucma_leave(self->id.fd, member));
	EXPECT_FALSE(ucma_pending(self->id.fd, QUIET_MS));
}

TEST_F(ud, destroy_during_the_join)
{
	for (int i = 0; i < 50; i++) {
		struct cm_id id = ucma_new_on(self->id.fd, RDMA_PS_UDP);

		ASSERT_EQ(0, ucma_bind(id, addr_ip(RXE_IP4, 0)));
		ASSERT_EQ(0, ucma_join(id, self->group, FULL, MEMBER_UID));
		ASSERT_EQ(0, ucma_destroy(id));
		ASSERT_FALSE(igmp_member());
		ASSERT_EQ(-ENOENT, ucma_leave(id.fd, 0));
	}
	EXPECT_FALSE(ucma_pending(self->id.fd, QUIET_MS));
}

TEST_F(ud, one_group_twice)
{
	ASSERT_EQ(0, ucma_join(self->id, self->group, FULL, 1));
	ASSERT_EQ(1, ucma_join(self->id, self->group, FULL, 2));
	ASSERT_EQ(EV_MULTICAST_JOIN, ucma_next(self->id.fd, NULL));
	ASSERT_EQ(EV_MULTICAST_JOIN, ucma_next(self->id.fd, NULL));
	EXPECT_EQ(1, ucma_leave(self->id.fd, 1));
	EXPECT_TRUE(igmp_member());
	EXPECT_EQ(1, ucma_leave(self->id.fd, 0));
	EXPECT_FALSE(igmp_member());
}

TEST_F(ud, memberships_migrate)
{
	int old = self->id.fd;

	ASSERT_EQ(0, ucma_join(self->id, self->group, FULL, MEMBER_UID));
	ASSERT_TRUE(ucma_pending(old, DEADLINE_MS));
	ASSERT_EQ(0, ucma_migrate(&self->id, ucma_open()));
	EXPECT_EQ(-EINVAL, ucma_leave(old, 0));
	EXPECT_EQ(EV_MULTICAST_JOIN, ucma_next(self->id.fd, NULL));
	EXPECT_EQ(1, ucma_leave(self->id.fd, 0));
}

TEST_F(ud, bad_joins)
{
	struct rdma_ucm_join_mcast cmd = { .id = self->id.handle, .addr_size = 16 };
	const __u32 join = RDMA_USER_CM_CMD_JOIN_MCAST;
	int klog = klog_open();

	EXPECT_EQ(-EINVAL, ucma_join(self->id, self->group, RDMA_MC_JOIN_FLAG_RESERVED, 1));
	EXPECT_EQ(-EINVAL, ucma_join(self->id, NO_ADDR, FULL, 1));
	EXPECT_EQ(-EINVAL, ucma_join_ip(self->id, NO_ADDR, 1));
	EXPECT_EQ(-EINVAL, ucma_join(self->id, addr_ip("0.0.0.0", 0), FULL, 1));
	EXPECT_EQ(-KERNEL_ENOTSUPP, ucma_join(self->id, addr_ip("ff0e::1", 0), FULL, 1));

	memcpy(&cmd.addr, &self->group, sizeof(cmd.addr));
	EXPECT_EQ(-EFAULT, ucma_cmd(self->id.fd, join, &cmd, sizeof(cmd), 4));
	cmd.addr_size = 28;
	EXPECT_EQ(-EINVAL, ucma_cmd(self->id.fd, join, &cmd, sizeof(cmd), 4));

	EXPECT_FALSE(igmp_member());
	EXPECT_FALSE(ucma_pending(self->id.fd, QUIET_MS));
	EXPECT_EQ(-ENOENT, ucma_leave(self->id.fd, 0));
	EXPECT_EQ(0, klog_count(klog));
}

TEST_F(ud, states_and_transports)
{
	struct cm_id rc = ucma_new(RDMA_PS_TCP), iwarp = ucma_new(RDMA_PS_UDP);

	ASSERT_EQ(0, ucma_bind(rc, addr_ip(RXE_IP4, 0)));
	EXPECT_EQ(-EINVAL, ucma_join(rc, self->group, FULL, 1));
	ASSERT_EQ(0, ucma_bind(iwarp, addr_ip(SIW_IP4, 0)));
	EXPECT_EQ(-ENOSYS, ucma_join(iwarp, self->group, FULL, 1));
	EXPECT_EQ(-EINVAL, ucma_join(listener_new(RDMA_PS_UDP, RXE_IP4, 0), self->group, FULL, 1));

	ASSERT_EQ(0, resolve_addr(self->id, NO_ADDR, self->group));
	ASSERT_EQ(0, ucma_join(self->id, self->group, FULL, 1));
	ASSERT_EQ(EV_MULTICAST_JOIN, ucma_next(self->id.fd, NULL));
	ASSERT_EQ(0, ucma_resolve_route(self->id, 2000));
	ASSERT_EQ(EV_ROUTE_RESOLVED, ucma_next(self->id.fd, NULL));
	EXPECT_EQ(-EINVAL, ucma_join(self->id, self->group, FULL, 1));
}

TEST_MAIN_WITH(topo_basic)

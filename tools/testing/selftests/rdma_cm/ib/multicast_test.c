// SPDX-License-Identifier: GPL-2.0
/*
 * Multicast groups, checked against the subnet administrator's member list.
 *
 *   10.8.0.1, fd00:8::1  ibsim0/1 --- SA
 *   10.9.0.1             the same port, P_Key 0x8001
 */
#include "fabric.h"

#define GROUP_UID	0x77
#define GROUP_IP	"239.1.2.3"
#define GROUP_MGID	"ff12:4001:ffff::f01:203"
#define NEAR_PORT	"ibsim0/1"
#define FULL_MEMBER	1
#define SEND_ONLY	8

static int join(struct cm_id id, union addr group)
{
	return ucma_join(id, group, RDMA_MC_JOIN_FLAG_FULLMEMBER, GROUP_UID);
}

static bool sa_shows(const char *mgid, int state)
{
	return WAIT_FOR(ibsim_join_state(mgid, NEAR_PORT) == state);
}

FIXTURE(groups) {};

FIXTURE_VARIANT(groups) {
	__u16 ps;
	const char *local, *group, *mgid;
	__u32 qkey;
};

FIXTURE_VARIANT_ADD(groups, udp_ipv4) {
	RDMA_PS_UDP, IB_NEAR_IP4, GROUP_IP, GROUP_MGID, DEFAULT_QKEY
};

FIXTURE_VARIANT_ADD(groups, udp_ipv6) {
	RDMA_PS_UDP, IB_NEAR_IP6, "ff0e::1:2", "ff12:6001:ffff::1:2", DEFAULT_QKEY
};

FIXTURE_VARIANT_ADD(groups, partition) {
	RDMA_PS_UDP, "10.9.0.1", GROUP_IP, "ff12:4001:8001::f01:203", DEFAULT_QKEY
};

FIXTURE_VARIANT_ADD(groups, ipoib) {
	RDMA_PS_IPOIB, IB_NEAR_IP4, GROUP_IP, "ff12:401b:ffff::f01:203", 0x0b1b
};

FIXTURE_VARIANT_ADD(groups, assigned_range) {
	RDMA_PS_UDP, IB_NEAR_IP6, "ff12:a01b::77", "ff12:a01b::77", DEFAULT_QKEY
};

FIXTURE_SETUP(groups) {}
FIXTURE_TEARDOWN(groups) {}

TEST_F(groups, join_and_leave)
{
	struct cm_id id = ucma_new(variant->ps);
	struct rdma_ucm_event_resp event;
	int handle;

	ASSERT_EQ(0, ucma_bind(id, addr_ip(variant->local, 0)));
	handle = join(id, addr_ip(variant->group, 0));
	ASSERT_LE(0, handle);
	ASSERT_EQ(0, expect_event(id.fd, EV_MULTICAST_JOIN, &event));
	EXPECT_EQ(GROUP_UID, event.uid);
	EXPECT_EQ(handle, event.id);
	EXPECT_EQ(0xffffff, event.param.ud.qp_num);
	EXPECT_EQ(variant->qkey, event.param.ud.qkey);
	EXPECT_EQ(1, event.param.ud.ah_attr.is_global);
	EXPECT_LE(0xc000, event.param.ud.ah_attr.dlid);
	EXPECT_STREQ(variant->mgid, gid_text(event.param.ud.ah_attr.grh.dgid));
	EXPECT_EQ(FULL_MEMBER, ibsim_join_state(variant->mgid, NEAR_PORT));
	EXPECT_EQ(1, ucma_leave(id.fd, handle));
	EXPECT_TRUE(sa_shows(variant->mgid, 0));
}

FIXTURE(member) {
	struct cm_id id;
	union addr group;
	struct rdma_ucm_event_resp event;
};

FIXTURE_SETUP(member)
{
	ibsim_reset();
	ASSERT_TRUE(sa_shows(GROUP_MGID, 0));
	self->id = ucma_new(RDMA_PS_UDP);
	self->group = addr_ip(GROUP_IP, 0);
	ASSERT_EQ(0, ucma_bind(self->id, addr_ip(IB_NEAR_IP4, 0)));
}

FIXTURE_TEARDOWN(member)
{
	ibsim_reset();
}

static int joined(struct cm_id id, union addr group, struct rdma_ucm_event_resp *event)
{
	int handle = join(id, group);

	return handle < 0 ? handle : expect_event(id.fd, EV_MULTICAST_JOIN, event);
}

TEST_F(member, send_only)
{
	ASSERT_LE(0, ucma_join(self->id, self->group, RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER, 1));
	ASSERT_EQ(0, expect_event(self->id.fd, EV_MULTICAST_JOIN, NULL));
	EXPECT_EQ(SEND_ONLY, ibsim_join_state(GROUP_MGID, NEAR_PORT));
}

TEST_F(member, wildcard_lets_the_sa_choose)
{
	const char *mgid;

	ASSERT_EQ(0, joined(self->id, addr_ip("0.0.0.0", 0), &self->event));
	mgid = gid_text(self->event.param.ud.ah_attr.grh.dgid);
	EXPECT_EQ(0, strncmp(mgid, "ff12:a01b:", 10));
	EXPECT_EQ(FULL_MEMBER, ibsim_join_state(mgid, NEAR_PORT));
}

TEST_F(member, by_mgid)
{
	ASSERT_EQ(0, joined(self->id, addr_ib("ff15::42", RDMA_PS_UDP, 0), NULL));
	EXPECT_EQ(FULL_MEMBER, ibsim_join_state("ff15::42", NEAR_PORT));
}

TEST_F(member, port_stays_until_the_last_id_goes)
{
	struct cm_id other = ucma_new(RDMA_PS_UDP);

	ASSERT_EQ(0, ucma_bind(other, addr_ip(IB_NEAR_IP4, 0)));
	ASSERT_EQ(0, joined(self->id, self->group, NULL));
	ASSERT_EQ(0, joined(other, self->group, NULL));
	ASSERT_EQ(1, ucma_destroy(self->id));
	EXPECT_FALSE(ucma_pending(other.fd, QUIET_MS));
	EXPECT_EQ(FULL_MEMBER, ibsim_join_state(GROUP_MGID, NEAR_PORT));
	close(other.fd);
	EXPECT_TRUE(sa_shows(GROUP_MGID, 0));
}

TEST_F(member, refused_by_the_sa)
{
	int handle;

	ibsim_set("mcast/fail", 1);
	handle = join(self->id, self->group);
	ASSERT_LE(0, handle);
	ASSERT_EQ(EV_MULTICAST_ERROR, ucma_next(self->id.fd, &self->event));
	EXPECT_EQ(-EINVAL, (int)self->event.status);
	EXPECT_EQ(GROUP_UID, self->event.uid);
	EXPECT_EQ(1, ucma_leave(self->id.fd, handle));
	ibsim_set("mcast/fail", 0);
	EXPECT_EQ(0, joined(self->id, self->group, NULL));
}

TEST_F(member, leave_in_mid_join)
{
	int handle;

	ibsim_set("mcast/delay_ms", IBSIM_HOLD);
	handle = join(self->id, self->group);
	ASSERT_TRUE(sa_shows(GROUP_MGID, FULL_MEMBER));
	EXPECT_EQ(0, ucma_leave(self->id.fd, handle));
	ibsim_set("mcast/delay_ms", 0);
	EXPECT_TRUE(sa_shows(GROUP_MGID, 0));
	EXPECT_FALSE(ucma_pending(self->id.fd, 0));
}

TEST_F(member, destroy_in_mid_join)
{
	ibsim_set("mcast/delay_ms", IBSIM_HOLD);
	ASSERT_LE(0, join(self->id, self->group));
	ASSERT_TRUE(sa_shows(GROUP_MGID, FULL_MEMBER));
	EXPECT_EQ(0, ucma_destroy(self->id));
	ibsim_set("mcast/delay_ms", 0);
	EXPECT_TRUE(sa_shows(GROUP_MGID, 0));
	EXPECT_FALSE(ucma_pending(self->id.fd, 0));
}

TEST_F(member, leave_races_with_the_answer)
{
	for (int i = 0; i < 200; i++) {
		int handle = join(self->id, self->group);

		ASSERT_LE(0, handle);
		usleep(i % 8 * 300);
		ASSERT_EQ(0, ucma_leave(self->id.fd, handle));
		ASSERT_FALSE(ucma_pending(self->id.fd, 0));
	}
	EXPECT_TRUE(sa_shows(GROUP_MGID, 0));
}

TEST(no_join_without_the_broadcast_group)
{
	struct cm_id id = ucma_new(RDMA_PS_UDP);

	/* No IPoIB netdev has joined this partition. */
	ASSERT_EQ(0, ucma_bind(id, with_pkey(addr_ib(NEAR_GID, RDMA_PS_UDP, 0), 0x8002)));
	EXPECT_EQ(-EADDRNOTAVAIL, join(id, addr_ib("ff15::42", RDMA_PS_UDP, 0)));
}

/* These two disturb IPoIB, so they use the ports that no other case does. */
TEST(new_subnet_manager_resets_the_membership)
{
	struct cm_id id = ucma_new(RDMA_PS_UDP);
	struct rdma_ucm_event_resp event;

	ASSERT_EQ(0, ucma_bind(id, addr_ip("10.10.0.1", 0)));
	ASSERT_EQ(0, joined(id, addr_ip(GROUP_IP, 0), NULL));
	ibsim_set("ibsim0/port2/reregister", 1);
	ASSERT_EQ(EV_MULTICAST_ERROR, ucma_next(id.fd, &event));
	EXPECT_EQ(-ENETRESET, (int)event.status);
	EXPECT_EQ(2, ucma_leave(id.fd, event.id));
}

TEST(removal_with_one_group_joined_and_one_pending)
{
	struct cm_id id = far_id(RDMA_PS_UDP);

	ASSERT_EQ(0, ucma_bind(id, addr_ip(IB_FAR_IP4, 0)));
	ASSERT_EQ(0, joined(id, addr_ip(GROUP_IP, 0), NULL));
	ibsim_set("mcast/delay_ms", 500);
	ASSERT_LE(0, join(id, addr_ip("239.1.2.4", 0)));
	ibsim_set("ibsim1/present", 0);
	ibsim_set("mcast/delay_ms", 0);
	EXPECT_TRUE(WAIT_FOR(ucma_wait(id.fd, NULL, 0) == EV_DEVICE_REMOVAL));
	EXPECT_FALSE(ucma_pending(id.fd, QUIET_MS));
	EXPECT_LE(2, ucma_destroy(id));
}

TEST_MAIN_WITH(ibsim_load_ipoib)

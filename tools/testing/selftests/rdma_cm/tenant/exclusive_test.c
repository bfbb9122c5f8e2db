// SPDX-License-Identifier: GPL-2.0
/*
 * In exclusive mode a namespace can use none of another's devices, by any path, even
 * where it has a netdev of theirs.
 *
 *   first namespace, with all RDMA devices         namespace "far"
 *   10.8.0.1  ib0 - ibsim0/1 -+- ibsim1/1 -------- ib2  10.8.0.2
 *
 * lab: alone
 */
#include "../ib/fabric.h"

#define PORT 7000

TEST(bind_finds_no_device)
{
	EXPECT_EQ(-ENODEV, ucma_bind(far_id(RDMA_PS_TCP), addr_ip(IB_FAR_IP4, 0)));
	EXPECT_EQ(-ENODEV, ucma_bind(far_id(RDMA_PS_TCP), gid_addr(FAR_GID, 0)));
}

TEST(resolve_finds_no_device)
{
	EXPECT_EQ(-ENODEV, resolve_addr(far_id(RDMA_PS_TCP), NO_ADDR, addr_ip(IB_NEAR_IP4, PORT)));
	EXPECT_EQ(DIFFERS("a GID leads to no other namespace's device", false, true),
		  !resolve_addr(far_id(RDMA_PS_TCP), NO_ADDR, gid_addr(NEAR_GID, PORT)));
	EXPECT_EQ(DIFFERS("loopback borrows no other namespace's device", -ENODEV, 0),
		  resolve_addr(far_id(RDMA_PS_TCP), NO_ADDR, addr_ip("127.0.0.1", PORT)));
}

TEST(device_option_finds_no_device)
{
	int missing = DIFFERS("RDMA_OPTION_EXT exists", 0, -ENOSYS);

	EXPECT_EQ(missing, set_device(ucma_new(RDMA_PS_TCP), "ibsim1", 0));
	EXPECT_EQ(missing ?: -ENODEV, set_device(far_id(RDMA_PS_TCP), "ibsim1", 0));
}

/* Since 7.3, each namespace can have a device of one name. */
TEST(device_option_finds_the_namespaces_own)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	int taken;

	if (differs_on_stock("RDMA_OPTION_EXT exists"))
		SKIP(return, "stock has no such option");
	topo_begin();
	topo_dummy("older", 6);
	topo_dummy("newer", 7);
	topo_rdma_add("twin", "rxe", "older");
	taken = run("rdma dev set twin netns %s && rdma link add twin type rxe netdev newer",
		    IBSIM_FAR);
	if (!taken) {
		EXPECT_TRUE(WAIT_FOR(topo_has_gid("twin", "10.7.0.1")));
		EXPECT_EQ(0, set_device(id, "twin", 0));
		EXPECT_EQ(0, ucma_bind(id, addr_ip("10.7.0.1", 0)));
	}
	topo_end();
	if (taken)
		SKIP(return, "this kernel's device names are unique on the host");
}

static void expect_no_request(struct __test_metadata *_metadata, __u16 ps, int refusal)
{
	struct cm_id far = far_id(ps), near = ucma_new(ps);
	struct conn conn = { .client = ucma_new(ps) };

	ASSERT_EQ(0, listen_on(far, addr_ip("0.0.0.0", PORT), 0));
	/* This one has ib_cm listen on every device, so that the request does reach the CM. */
	ASSERT_EQ(0, listen_on(near, addr_ip("0.0.0.0", PORT), 0));
	ASSERT_EQ(0, conn_start(&conn, NO_ADDR, addr_ip(IB_FAR_IP4, PORT)));
	EXPECT_EQ(refusal, ucma_next(conn.client.fd, NULL));
	EXPECT_FALSE(ucma_pending(far.fd, QUIET_MS));
}

TEST(wildcard_listener_gets_no_request)
{
	expect_no_request(_metadata, RDMA_PS_TCP, EV_REJECTED);
}

TEST(wildcard_listener_gets_no_datagram_request)
{
	expect_no_request(_metadata, RDMA_PS_UDP, EV_UNREACHABLE);
}

TEST(wildcard_listener_holds_nothing_on_the_devices)
{
	struct cm_id far = far_id(RDMA_PS_TCP);

	ASSERT_EQ(0, listen_on(far, addr_ip("0.0.0.0", PORT), 0));
	EXPECT_EQ(DIFFERS("a wildcard listens only on its namespace's devices", 1, 0),
		  run("rdma resource show cm_id | grep -q LISTEN"));
}

static void share_again(void)
{
	if (!WAIT_FOR(!run("exec rdma system set netns shared 2>/dev/null")))
		ksft_print_msg("cannot leave exclusive mode\n");
}

int main(int argc, char **argv)
{
	pid_t pid;
	int status;

	topo_modprobe("ib_core", NULL);
	if (run("exec rdma system set netns exclusive"))
		skip_test("the mode cannot be changed while there are other namespaces");
	/* The mode can change back only once the child's namespace is gone. */
	pid = fork();
	if (!pid) {
		prepare_cases(ibsim_load_ipoib);
		exit(test_harness_run(argc, argv));
	}
	waitpid(pid, &status, 0);
	share_again();
	return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

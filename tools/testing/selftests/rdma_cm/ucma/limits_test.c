// SPDX-License-Identifier: GPL-2.0
/*
 * One user cannot take everything: per-user caps, and the memory cgroup.
 *
 *   rxe0 - dummy 10.1.0.1      dummy 10.3.0.1
 */
#include "../lib/transports.h"
#include "held.h"

#include <sys/stat.h>

#define MAX_IDS		"/proc/sys/net/rdma_ucm/max_user_ids"
#define MAX_MEMBERSHIPS	"/proc/sys/net/rdma_ucm/max_user_memberships"
#define MAX_LISTENERS	"/proc/sys/net/rdma_ucm/max_user_listeners"
#define CGROUP		"/sys/fs/cgroup/rdma_cm_test"
#define CAP		8
#define FREE_EVENTS	8	/* unread ones of an id that do not count against its user */
#define MANY		2000
#define MEMORY_LIMIT	(8 << 20)

static bool stock_has_no_caps(struct __test_metadata *_metadata)
{
	if (!differs_on_stock("ids and memberships are capped per user"))
		return false;
	EXPECT_NE(0, access(MAX_IDS, F_OK));
	EXPECT_NE(0, access(MAX_MEMBERSHIPS, F_OK));
	return true;
}

static int try_create(int fd)
{
	struct cm_id id;

	return ucma_create(fd, 1, RDMA_PS_TCP, IBV_QPT_RC, &id);
}

TEST(defaults_are_generous)
{
	if (stock_has_no_caps(_metadata))
		return;
	EXPECT_GE(file_read_long(MAX_IDS), 100000);
	EXPECT_GE(file_read_long(MAX_MEMBERSHIPS), 10000);
	EXPECT_EQ(-EINVAL, file_write(MAX_IDS, "-1"));
	EXPECT_EQ(-EINVAL, file_write(MAX_MEMBERSHIPS, "-1"));
}

TEST_F(scratch, id_cap)
{
	int klog = klog_open(), other;
	struct cm_id id;

	if (stock_has_no_caps(_metadata))
		return;
	topo_sysctl(MAX_IDS, CAP);
	act_as(1000);
	id = ucma_new(RDMA_PS_TCP);
	other = ucma_open();
	for (int i = 1; i < CAP; i++)
		EXPECT_EQ(0, try_create(other));
	for (int i = 0; i < 100; i++)
		EXPECT_EQ(-EMFILE, try_create(id.fd));

	EXPECT_EQ(0, ucma_destroy(id));
	EXPECT_EQ(0, try_create(id.fd));
	EXPECT_EQ(-EMFILE, try_create(id.fd));
	close(other);
	for (int i = 1; i < CAP; i++)
		EXPECT_EQ(0, try_create(id.fd));
	EXPECT_EQ(-EMFILE, try_create(id.fd));

	act_as(1001);
	EXPECT_EQ(0, try_create(ucma_open()));
	act_as(0);
	EXPECT_EQ(0, klog_count(klog));
}

/* A peer's requests make ids too; they are the listener's. */
TEST_F(scratch, children_count_against_the_listener)
{
	union addr addr = addr_ip(RXE_IP4, 7000);
	struct conn conn = {};
	struct cm_id listener;
	pid_t peer;
	int status;

	if (stock_has_no_caps(_metadata))
		return;
	topo_sysctl(MAX_IDS, 2);
	act_as(1000);
	listener = ucma_new(RDMA_PS_TCP);
	EXPECT_EQ(0, listen_on(listener, addr, 0));
	peer = fork();
	ASSERT_LE(0, peer);
	if (!peer) {
		act_as(1001);
		_exit(conn_start(&conn, NO_ADDR, addr) ||
		      ucma_next(conn.client.fd, NULL) != EV_REJECTED);
	}
	EXPECT_EQ(0, conn_take(&conn, listener));
	EXPECT_EQ(-EMFILE, try_create(listener.fd));
	EXPECT_EQ(0, ucma_destroy(conn.server));
	EXPECT_EQ(0, try_create(listener.fd));
	EXPECT_EQ(peer, wait(&status));
	EXPECT_EQ(0, status);
	act_as(0);
}

TEST_F(scratch, listener_cap)
{
	struct cm_id first, second;

	if (stock_has_no_caps(_metadata))
		return;
	topo_sysctl(MAX_LISTENERS, 1);
	act_as(1000);
	first = ucma_new(RDMA_PS_TCP);
	second = ucma_new(RDMA_PS_TCP);
	EXPECT_EQ(0, ucma_listen(first, 0));
	EXPECT_EQ(-EMFILE, ucma_listen(second, 0));
	EXPECT_EQ(0, ucma_destroy(first));
	EXPECT_EQ(0, ucma_listen(second, 0));
	act_as(1001);
	EXPECT_EQ(0, ucma_listen(ucma_new(RDMA_PS_TCP), 0));
	act_as(0);
}

TEST_F(scratch, membership_cap)
{
	union addr group = addr_ip("239.1.2.3", 0);
	const __u16 flags = RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER;
	struct cm_id ids[3];

	if (stock_has_no_caps(_metadata))
		return;
	topo_sysctl(MAX_MEMBERSHIPS, CAP);
	act_as(1000);
	for (int i = 0; i < 2; i++) {
		ids[i] = ucma_new(RDMA_PS_UDP);
		EXPECT_EQ(0, ucma_bind(ids[i], addr_ip(RXE_IP4, 0)));
	}
	/* A join that fails gives its share back. */
	EXPECT_EQ(-EINVAL, ucma_join(ids[0], addr_ip("0.0.0.0", 0), flags, 1));
	for (int i = 0; i < CAP; i++)
		EXPECT_EQ(i, ucma_join(ids[i % 2], group, flags, 1));
	EXPECT_EQ(-ENOBUFS, ucma_join(ids[0], group, flags, 1));
	EXPECT_EQ(0, ucma_leave(ids[1].fd, 1));
	EXPECT_EQ(1, ucma_join(ids[0], group, flags, 1));
	EXPECT_EQ(0, ucma_destroy(ids[0]));
	for (int i = 0; i < CAP / 2 + 1; i++)
		EXPECT_GE(ucma_join(ids[1], group, flags, 1), 0);
	EXPECT_EQ(-ENOBUFS, ucma_join(ids[1], group, flags, 1));

	act_as(1001);
	ids[2] = ucma_new(RDMA_PS_UDP);
	EXPECT_EQ(0, ucma_bind(ids[2], addr_ip(RXE_IP4, 0)));
	EXPECT_GE(ucma_join(ids[2], group, flags, 1), 0);
	act_as(0);
}

/* A lookup that fails can be repeated, and each time leaves an event. */
TEST_F(scratch, unread_events_are_bounded)
{
	union addr dst = addr_ip(PLAIN_IP4, 1);
	int queued = 0, ret = 0;
	struct cm_id id;

	if (stock_has_no_caps(_metadata))
		return;
	topo_sysctl(MAX_IDS, CAP);
	id = ucma_new(RDMA_PS_TCP);
	while (queued < MANY && !ret) {
		ASSERT_TRUE(WAIT_FOR((ret = ucma_resolve_addr(id, NO_ADDR, dst, 1)) != -EINVAL));
		queued += !ret;
	}
	EXPECT_EQ(-ENOBUFS, ret);
	/* The last may not have been queued when the next call was let through. */
	EXPECT_LE(FREE_EVENTS + CAP, queued);
	EXPECT_GE(FREE_EVENTS + CAP + 1, queued);
	while (queued--)
		ASSERT_EQ(EV_ADDR_ERROR, ucma_wait(id.fd, NULL, 0));
	EXPECT_EQ(0, resolve_route(id, NO_ADDR, addr_ip(RXE_IP4, 1)));
}

/* The kernel raises these by itself, so no call can be refused: the excess is dropped. */
TEST_F(scratch, unread_neighbour_changes_are_bounded)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP), witness = ucma_new(RDMA_PS_TCP);
	union addr dst = addr_ip("10.6.0.2", 1);
	int queued = 0;
	FILE *ip;

	if (stock_has_no_caps(_metadata))
		return;
	topo_sysctl(MAX_IDS, CAP);
	topo_veth("flips", 6);
	topo_rdma_add("flips", "rxe", "flips");
	topo_ip("neighbour add 10.6.0.2 dev flips lladdr 2:0:0:0:1:0");
	ASSERT_EQ(0, resolve_route(id, NO_ADDR, dst));
	ASSERT_EQ(0, resolve_route(witness, NO_ADDR, dst));
	ip = topo_ip_pipe();
	ASSERT_NE(NULL, ip);
	/* Changes that come faster than their events would count as one. */
	for (int i = 0; i < 3 * (FREE_EVENTS + CAP); i++) {
		fprintf(ip, "neighbour replace 10.6.0.2 dev flips lladdr 2:0:0:0:2:%x\n", i);
		fflush(ip);
		ASSERT_EQ(EV_UNREACHABLE, ucma_next(witness.fd, NULL));
	}
	EXPECT_EQ(0, pclose(ip));
	while (ucma_wait(id.fd, NULL, 0) == EV_UNREACHABLE)
		queued++;
	EXPECT_LT(0, queued);
	EXPECT_GE(FREE_EVENTS + CAP + 1, queued);
}

FIXTURE(cgroup) {
};

FIXTURE_SETUP(cgroup)
{
	if (file_write("/sys/fs/cgroup/cgroup.subtree_control", "+memory"))
		SKIP(return, "this kernel has no memory cgroup");
	ASSERT_EQ(0, mkdir(CGROUP, 0755));
}

FIXTURE_TEARDOWN(cgroup)
{
	EXPECT_EQ(0, file_write("/sys/fs/cgroup/cgroup.procs", "0"));
	EXPECT_EQ(0, rmdir(CGROUP));
}

/* Bytes per item charged since @before; the count is kept in batches of pages. */
static long charged_each(long before, int items)
{
	return (file_read_long(CGROUP "/memory.current") - before) / items;
}

TEST_F(cgroup, ids_events_and_memberships)
{
	bool ours = !differs_on_stock("ids, events and memberships are charged to the cgroup");
	const int joins = 4 * MANY;
	int fd = ucma_open();
	struct cm_id id;
	long before;

	ASSERT_EQ(0, file_write(CGROUP "/cgroup.procs", "0"));
	before = file_read_long(CGROUP "/memory.current");
	for (int i = 0; i < MANY; i++)
		ASSERT_EQ(0, try_create(fd));
	EXPECT_EQ(ours, charged_each(before, MANY) > 500);
	TH_LOG("%ld bytes an id", charged_each(before, MANY));

	id = ucma_new_on(fd, RDMA_PS_UDP);
	ASSERT_EQ(0, ucma_bind(id, addr_ip(RXE_IP4, 0)));
	before = file_read_long(CGROUP "/memory.current");
	for (int i = 0; i < joins; i++)
		ASSERT_GE(ucma_join(id, addr_ip("239.1.2.3", 0), 1, 1), 0);
	EXPECT_EQ(ours, charged_each(before, joins) > 200);
	TH_LOG("%ld bytes a membership with its event", charged_each(before, joins));
}

static struct cm_id listener_in_cgroup(__u32 backlog)
{
	struct cm_id listener;

	if (file_write(CGROUP "/cgroup.procs", "0"))
		abort();
	listener = listener_new(RDMA_PS_UDP, RXE_IP4, backlog);
	if (file_write("/sys/fs/cgroup/cgroup.procs", "0"))
		abort();
	return listener;
}

/*
 * Newer kernels let only so many requests be unanswered at their sender. A UD
 * client can leave without a word, and its request stays.
 */
static int leave_a_request(struct cm_id listener)
{
	struct conn conn = { .client = ucma_new(RDMA_PS_UDP) };
	int ret = conn_start(&conn, NO_ADDR, ucma_src(listener));

	close(conn.client.fd);
	return ret;
}

/* These are allocated in a worker, which is in no cgroup of the listener's. */
TEST_F(cgroup, requests_are_charged_to_the_listener)
{
	bool ours = !differs_on_stock("requests are charged to the listener's cgroup");
	struct cm_id listener = listener_in_cgroup(0);
	long before = file_read_long(CGROUP "/memory.current");

	for (int i = 0; i < MANY / 2; i++) {
		ASSERT_EQ(0, leave_a_request(listener));
		ASSERT_EQ(EV_CONNECT_REQUEST, ucma_next(listener.fd, NULL));
	}
	EXPECT_EQ(ours, charged_each(before, MANY / 2) > 500);
	TH_LOG("%ld bytes a request", charged_each(before, MANY / 2));
}

TEST_F(cgroup, held_requests_are_charged_too)
{
	struct cm_id listener = listener_in_cgroup(1);
	long before = file_read_long(CGROUP "/memory.current");

	if (stock_has_no_caps(_metadata))
		return;
	for (int i = 0; i <= MANY / 2; i++) {
		ASSERT_EQ(0, leave_a_request(listener));
		/* Nothing repeats a request that a full receive queue drops. */
		if (i % 50 == 0)
			ASSERT_TRUE(WAIT_FOR(held_requests() == i));
	}
	EXPECT_LT(500, charged_each(before, MANY / 2));
}

/* Creates ids worth several times the limit; the exit status is the errno. */
static void hog(void)
{
	int fd = ucma_open(), ret = file_write(CGROUP "/cgroup.procs", "0");

	for (int i = 0; !ret && i < 3 * MEMORY_LIMIT / 1024; i++)
		ret = try_create(fd);
	_exit(-ret);
}

TEST_F(cgroup, memory_limit)
{
	int status;

	ASSERT_EQ(0, file_write(CGROUP "/memory.max", "%d", MEMORY_LIMIT));
	if (!fork())
		hog();
	ASSERT_GT(wait(&status), 0);
	if (differs_on_stock("a memory limit stops a user from creating ids")) {
		EXPECT_EQ(0, status);
		return;
	}
	/* Whether a failed charge ends in the OOM killer is up to the kernel. */
	EXPECT_TRUE(WIFSIGNALED(status) ? WTERMSIG(status) == SIGKILL :
					  WEXITSTATUS(status) == ENOMEM);
	EXPECT_GE(round_trip(RXE_IP4), 0);
}

TEST_F(cgroup, option_value)
{
	static char value[2 << 20];	/* never written, so it costs the cgroup nothing */
	struct cm_id id;

	ASSERT_EQ(0, ucma_create(ucma_open(), 1, RDMA_PS_TCP, IBV_QPT_RC, &id));
	ASSERT_EQ(0, file_write(CGROUP "/memory.max", "%zu", sizeof(value) * 3 / 4));
	ASSERT_EQ(0, file_write(CGROUP "/cgroup.procs", "0"));
	EXPECT_EQ(DIFFERS("an option's value is charged to the cgroup", -ENOMEM, -EINVAL),
		  ucma_set_option(id, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, value, sizeof(value)));
}

TEST_MAIN_WITH(topo_basic)

// SPDX-License-Identifier: GPL-2.0
/*
 * Neither sharing a uid, nor having many uids or namespaces, defeats the caps.
 *
 *   rxe0 - dummy 10.1.0.1      siw0 - dummy 10.2.0.1
 *
 * lab: ours sample
 */
#include <sched.h>
#include <sys/prctl.h>

#include "fixture.h"

#define CAP	4
#define USER	1000

/* Makes listeners until that is refused for a cap, and returns how many there are. */
static long fill_with_listeners(void)
{
	int fd = ucma_open(), count = 0, ret;

	while (!(ret = ucma_listen(ucma_new_on(fd, RDMA_PS_UDP), 1)) && count < 10 * CAP)
		count++;
	return ret == -EMFILE ? count : -1;
}

static long on_host(long uid)
{
	become_user(uid);
	return fill_with_listeners();
}

static long in_container(long uid)
{
	topo_enter("container");
	return on_host(uid);
}

static long in_own_namespaces(long uid)
{
	become_user(uid);
	return unshare(CLONE_NEWUSER | CLONE_NEWNET) ? -errno : fill_with_listeners();
}

TEST_F(host, container_root_leaves_the_hosts_root_its_share)
{
	topo_sysctl(UCM_SYSCTL "max_user_listeners", CAP);
	topo_ip("netns add container");
	EXPECT_EQ(CAP, tenant(in_container, 0));
	EXPECT_EQ(CAP, tenant(on_host, 0));
}

TEST_F(host, many_uids_get_a_container_two_shares)
{
	topo_sysctl(UCM_SYSCTL "max_user_listeners", CAP);
	topo_ip("netns add container");
	EXPECT_EQ(CAP, tenant(in_container, USER));
	EXPECT_EQ(CAP, tenant(in_container, USER + 1));
	EXPECT_EQ(0, tenant(in_container, USER + 2));
	EXPECT_EQ(CAP, tenant(on_host, USER + 2));

	tenants_end();
	EXPECT_EQ(CAP, tenant(in_container, USER + 2));
}

TEST_F(host, many_namespaces_count_as_one_user)
{
	long first;

	topo_sysctl(UCM_SYSCTL "max_user_listeners", CAP);
	first = tenant(in_own_namespaces, USER);
	if (first == -EINVAL || first == -EPERM)
		SKIP(return, "users cannot make namespaces here");
	EXPECT_EQ(CAP, first);
	EXPECT_EQ(0, tenant(in_own_namespaces, USER));
	EXPECT_EQ(CAP, tenant(in_own_namespaces, USER + 1));
}

TEST_F(host, a_container_cannot_raise_its_caps)
{
	topo_ip("netns add container");
	topo_enter("container");
	EXPECT_EQ(-ENOENT, file_write(UCM_SYSCTL "max_user_ids", "1000000"));
	topo_enter(NULL);
}

TEST_MAIN_WITH(topo_basic)

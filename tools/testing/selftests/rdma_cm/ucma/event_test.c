// SPDX-License-Identifier: GPL-2.0
/*
 * The event queue of a file: order, blocking, accounting, backlog and migration.
 *
 *   rxe0 - dummy 10.1.0.1      siw0 - dummy 10.2.0.1
 *
 * lab: sample
 */
#include "../lib/transports.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

/*
 * Leaves ADDR_RESOLVED and ROUTE_RESOLVED unfetched. The proof that each is
 * queued is that the next step is allowed, so a REJECTED will follow.
 */
static int queue_two_events(struct cm_id id)
{
	int ret = ucma_resolve_addr(id, NO_ADDR, addr_ip(RXE_IP4, 1), 2000);

	if (ret || !WAIT_FOR(!ucma_resolve_route(id, 2000)))
		return ret ?: -ETIME;
	return WAIT_FOR(!ucma_connect(id, ucma_param(fake_qpn(), NULL, 0))) ? 0 : -ETIME;
}

static int queue_event(struct cm_id id)
{
	return ucma_resolve_addr(id, NO_ADDR, addr_ip(RXE_IP4, 1), 2000) ?:
	       ucma_pending(id.fd, DEADLINE_MS) ? 0 : -ETIME;
}

TEST(poll_and_nonblocking)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	struct pollfd pollfd = { .fd = id.fd, .events = POLLIN | POLLRDNORM | POLLOUT };
	struct rdma_ucm_event_resp event;

	EXPECT_EQ(0, poll(&pollfd, 1, 0));
	EXPECT_EQ(-EAGAIN, ucma_get_event(id.fd, &event));
	ASSERT_EQ(0, queue_event(id));
	EXPECT_EQ(1, poll(&pollfd, 1, 0));
	EXPECT_EQ(POLLIN | POLLRDNORM, pollfd.revents);
	EXPECT_EQ(0, ucma_get_event(id.fd, &event));
	EXPECT_EQ(0, poll(&pollfd, 1, 0));
}

static void on_alarm(int signal)
{
}

TEST(blocking)
{
	const struct itimerval tick = { { 0, 50000 }, { 0, 50000 } }, off = {};
	const struct sigaction action = { .sa_handler = on_alarm };
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	struct rdma_ucm_event_resp event;

	ASSERT_EQ(0, fcntl(id.fd, F_SETFL, 0));
	ASSERT_EQ(0, sigaction(SIGALRM, &action, NULL));
	ASSERT_EQ(0, setitimer(ITIMER_REAL, &tick, NULL));
	EXPECT_EQ(-EINTR, ucma_get_event(id.fd, &event));
	ASSERT_EQ(0, setitimer(ITIMER_REAL, &off, NULL));

	ASSERT_EQ(0, ucma_resolve_addr(id, NO_ADDR, addr_ip(RXE_IP4, 1), 2000));
	ASSERT_EQ(0, ucma_get_event(id.fd, &event));
	EXPECT_EQ(EV_ADDR_RESOLVED, event.event);
}

TEST(fault_keeps_the_event)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);

	ASSERT_EQ(0, queue_event(id));
	EXPECT_EQ(-EFAULT, ucma_get_event(id.fd, NULL));
	EXPECT_EQ(EV_ADDR_RESOLVED, ucma_wait(id.fd, NULL, 0));
	EXPECT_EQ(1, ucma_destroy(id));
}

TEST(uid_zero_gets_no_events)
{
	struct cm_id id;

	ASSERT_EQ(0, ucma_create(ucma_open(), 0, RDMA_PS_TCP, 0, &id));
	ASSERT_EQ(0, queue_two_events(id));
	EXPECT_FALSE(ucma_pending(id.fd, QUIET_MS));
}

TEST(listener_with_uid_zero)
{
	struct conn conn = {};
	struct cm_id listener;

	ASSERT_EQ(0, ucma_create(ucma_open(), 0, RDMA_PS_TCP, 0, &listener));
	ASSERT_EQ(0, listen_on(listener, addr_ip(RXE_IP4, 0), 0));
	ASSERT_EQ(0, conn_open(&conn, listener, NO_ADDR, ucma_src(listener)));
	EXPECT_EQ(0, conn.request.uid);
}

/* The count is lost, but the command has taken effect. */
TEST(unwritable_count)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	const struct rdma_ucm_migrate_id migrate = { .id = id.handle, .fd = id.fd };
	const struct rdma_ucm_destroy_id destroy = { .id = id.handle };

	id.fd = ucma_open();
	EXPECT_EQ(-EFAULT,
		  ucma_cmd(id.fd, RDMA_USER_CM_CMD_MIGRATE_ID, &migrate, sizeof(migrate), 0));
	EXPECT_EQ(-EFAULT,
		  ucma_cmd(id.fd, RDMA_USER_CM_CMD_DESTROY_ID, &destroy, sizeof(destroy), 4));
	EXPECT_EQ(-ENOENT, ucma_destroy(id));
}

TEST(destroy_drops_only_its_own_events)
{
	struct rdma_ucm_event_resp event;
	int fd = ucma_open();
	struct cm_id ids[3];

	for (int i = 0; i < 3; i++) {
		ids[i] = ucma_new_on(fd, RDMA_PS_TCP);
		ASSERT_EQ(0, queue_two_events(ids[i]));
	}
	EXPECT_EQ(0, ucma_destroy(ids[1]));

	for (int i = 0; i < 4; i++) {
		int type;

		/* Each id is also rejected, at a time of the transport's choosing. */
		do {
			type = ucma_next(fd, &event);
			ASSERT_NE(ids[1].handle, event.id);
		} while (type == EV_REJECTED);
		EXPECT_EQ(i % 2 ? EV_ROUTE_RESOLVED : EV_ADDR_RESOLVED, type);
		EXPECT_EQ(ids[i & 2].handle, event.id);
	}
}

TEST_F(each, requests_count_on_the_listener)
{
	struct conn *conn = &self->conn;
	struct cm_id listener;

	ASSERT_EQ(0, ucma_create(ucma_open(), 42, RDMA_PS_TCP, 0, &listener));
	ASSERT_EQ(0, listen_on(listener, addr_ip(variant->ip4, 0), 0));
	ASSERT_EQ(0, conn_open(conn, listener, NO_ADDR, ucma_src(listener)));
	EXPECT_EQ(42, conn->request.uid);
	EXPECT_NE(listener.handle, conn->request.id);
	EXPECT_EQ(1, ucma_destroy(conn->server));
	EXPECT_EQ(1, ucma_destroy(listener));
}

TEST_F(each, unfetched_request_dies_with_the_listener)
{
	ASSERT_EQ(0, conn_start(&self->conn, NO_ADDR, self->dst));
	ASSERT_TRUE(ucma_pending(self->listener.fd, DEADLINE_MS));
	EXPECT_EQ(0, ucma_destroy(self->listener));
	EXPECT_FALSE(ucma_pending(self->listener.fd, 0));
	EXPECT_EQ(variant->refused, expect_event(self->conn.client.fd, EV_REJECTED, NULL));
}

TEST_F(each, close_destroys_everything)
{
	struct conn waiting = {};

	ASSERT_EQ(0, conn_open(&self->conn, self->listener, NO_ADDR, self->dst));
	ASSERT_EQ(0, conn_start(&waiting, NO_ADDR, self->dst));
	ASSERT_TRUE(ucma_pending(self->listener.fd, DEADLINE_MS));
	ASSERT_EQ(0, close(self->listener.fd));
	self->conn.server.fd = 0;
	EXPECT_EQ(EV_DISCONNECTED, ucma_next(self->conn.client.fd, NULL));
	EXPECT_EQ(variant->refused, expect_event(waiting.client.fd, EV_REJECTED, NULL));
	EXPECT_EQ(0, ucma_bind(ucma_new(RDMA_PS_TCP), self->dst));
}

TEST_F(each, fetching_frees_a_backlog_slot)
{
	struct cm_id listener = listener_new(RDMA_PS_TCP, variant->ip4, 1);
	struct conn conns[3] = {};

	for (int i = 0; i < 3; i++) {
		ASSERT_EQ(0, conn_start(&conns[i], NO_ADDR, ucma_src(listener)));
		/* A dropped request would come again only after four seconds. */
		ASSERT_TRUE(ucma_pending(listener.fd, 3500));
		ASSERT_EQ(0, conn_take(&conns[i], listener));
	}
	for (int i = 0; i < 3; i++)
		EXPECT_EQ(0, conn_accept(&conns[i]));
}

TEST(migrate_moves_queued_events)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP), old = id;
	struct cm_id stays = ucma_new_on(id.fd, RDMA_PS_TCP), there = ucma_new(RDMA_PS_TCP);
	struct rdma_ucm_event_resp event;

	ASSERT_EQ(0, queue_event(there));
	ASSERT_EQ(0, queue_two_events(id));
	ASSERT_EQ(0, ucma_resolve_addr(stays, NO_ADDR, addr_ip(RXE_IP4, 1), 2000));
	ASSERT_EQ(0, ucma_migrate(&id, there.fd));

	EXPECT_EQ(EV_ADDR_RESOLVED, ucma_next(old.fd, &event));
	EXPECT_EQ(stays.handle, event.id);
	EXPECT_FALSE(ucma_pending(old.fd, 0));
	EXPECT_EQ(-EINVAL, ucma_destroy(old));
	close(old.fd);

	EXPECT_EQ(EV_ADDR_RESOLVED, ucma_next(id.fd, &event));
	EXPECT_EQ(there.handle, event.id);
	EXPECT_EQ(EV_ADDR_RESOLVED, ucma_next(id.fd, NULL));
	EXPECT_EQ(EV_ROUTE_RESOLVED, ucma_next(id.fd, NULL));
	EXPECT_EQ(EV_REJECTED, ucma_next(id.fd, NULL));
	EXPECT_EQ(3, ucma_migrate(&id, id.fd));
	EXPECT_EQ(3, ucma_destroy(id));
}

TEST(migrate_errors)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	int other = ucma_open(), null = open("/dev/null", O_RDWR);

	EXPECT_EQ(-ENOENT, ucma_migrate(&(struct cm_id){ 999, id.handle }, other));
	EXPECT_EQ(-EINVAL, ucma_migrate(&(struct cm_id){ null, id.handle }, other));
	EXPECT_EQ(-EINVAL, ucma_migrate(&(struct cm_id){ other, id.handle }, other));
	EXPECT_EQ(-ENOENT, ucma_migrate(&(struct cm_id){ id.fd, id.handle + 1 }, other));
	EXPECT_EQ(0, ucma_destroy(id));
}

TEST_F(each, migrate_a_child_and_a_listener)
{
	struct conn *conn = &self->conn, second = {};
	int old = self->listener.fd;

	ASSERT_EQ(0, conn_start(conn, NO_ADDR, self->dst));
	ASSERT_EQ(0, conn_take(conn, self->listener));
	ASSERT_EQ(0, ucma_migrate(&conn->server, ucma_open()));
	ASSERT_EQ(1, ucma_migrate(&self->listener, ucma_open()));
	close(old);
	EXPECT_EQ(0, conn_accept(conn));
	EXPECT_EQ(0, conn_open(&second, self->listener, NO_ADDR, self->dst));
}

TEST_F(each, migrate_takes_unfetched_requests_along)
{
	struct conn *conn = &self->conn;

	ASSERT_EQ(0, conn_start(conn, NO_ADDR, self->dst));
	ASSERT_TRUE(ucma_pending(self->listener.fd, DEADLINE_MS));
	ASSERT_EQ(0, ucma_migrate(&self->listener, ucma_open()));
	ASSERT_EQ(0, conn_take(conn, self->listener));
	if (differs_on_stock("a migrated listener's unfetched children move with it")) {
		EXPECT_EQ(-EINVAL, ucma_device_index(conn->server));
		return;
	}
	EXPECT_EQ(0, conn_accept(conn));
}

struct waiter {
	int fd;
	pid_t tid;
	int type;
};

static void *wait_for_event(void *arg)
{
	struct waiter *waiter = arg;
	struct rdma_ucm_event_resp event;

	__atomic_store_n(&waiter->tid, gettid(), __ATOMIC_RELEASE);
	waiter->type = ucma_get_event(waiter->fd, &event) ?: (int)event.event;
	return NULL;
}

static bool asleep(struct waiter *waiter)
{
	const char *stat = file_read("/proc/self/task/%d/stat",
				     __atomic_load_n(&waiter->tid, __ATOMIC_ACQUIRE));

	return stat && strstr(stat, ") S ");
}

TEST(migrate_wakes_the_new_file)
{
	bool stock = differs_on_stock("migrating events to a file wakes its readers");
	struct waiter waiter = { .fd = open(UCMA_PATH, O_RDWR) };
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	struct timespec until;
	pthread_t thread;

	ASSERT_EQ(0, queue_event(id));
	ASSERT_EQ(0, pthread_create(&thread, NULL, wait_for_event, &waiter));
	ASSERT_TRUE(WAIT_FOR(asleep(&waiter)));
	ASSERT_EQ(0, ucma_migrate(&id, waiter.fd));
	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_sec += stock ? 1 : DEADLINE_MS / 1000;
	ASSERT_EQ(stock ? ETIMEDOUT : 0, pthread_timedjoin_np(thread, NULL, &until));
	if (!stock)
		EXPECT_EQ(EV_ADDR_RESOLVED, waiter.type);
}

TEST_MAIN_WITH(topo_basic)

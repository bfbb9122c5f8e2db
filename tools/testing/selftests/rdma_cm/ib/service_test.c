// SPDX-License-Identifier: GPL-2.0
/*
 * Finding a peer through the SA's service records, and events written by the
 * user. Both are commands of newer kernels.
 *
 *   ibsim0/1 -+- ibsim1/1  "single", "double"
 *             +- ibsim1/2  "double"
 */
// lab: kernels=7.3 short
#include "fabric.h"

/* The C library's headers may be older than the kernel. */
enum { CMD_RESOLVE_IB_SERVICE = 23, CMD_WRITE_CM_EVENT };
enum { EV_ADDRINFO_RESOLVED = 16, EV_ADDRINFO_ERROR, EV_USER, EV_INTERNAL };
enum { BY_ID = 1, BY_NAME = 2 };

#define QUERY_IB_SERVICE	3
#define SINGLE_ID		0x013f1001
#define DOUBLE_ID		0x013f1002

struct service_list {
	__u32 count, reserved;
	struct {
		__be64 id;
		__u8 gid[16];
		__be16 pkey;
		__u8 reserved[2], lease[4], key[16];
		char name[64];
		__u8 data[64];
	} recs[2];
};

static int look_up(struct cm_id id, __u32 flags, __u64 service_id, const char *name)
{
	struct {
		__u32 id, reserved;
		__u64 service_id;
		char name[64];
		__u32 flags, reserved2;
	} cmd = { .id = id.handle, .service_id = service_id, .flags = flags };

	snprintf(cmd.name, sizeof(cmd.name), "%s", name);
	return ucma_cmd(id.fd, CMD_RESOLVE_IB_SERVICE, &cmd, sizeof(cmd), 0);
}

static int found(struct cm_id id, __u32 flags, __u64 service_id, const char *name)
{
	return look_up(id, flags, service_id, name) ?:
	       expect_event(id.fd, EV_ADDRINFO_RESOLVED, NULL);
}

static int write_event(struct cm_id id, __u32 event, __u32 status, __u64 arg)
{
	struct {
		__u32 id, reserved, event, status;
		union {
			struct rdma_ucm_ud_param ud;
			__u64 arg;
		};
	} cmd = { .id = id.handle, .event = event, .status = status, .arg = arg };

	return ucma_cmd(id.fd, CMD_WRITE_CM_EVENT, &cmd, sizeof(cmd), 0);
}

FIXTURE(service) {
	struct cm_id id;
	struct service_list list;
};

FIXTURE_SETUP(service)
{
	ibsim_reset();
	self->id = ucma_new(RDMA_PS_IB);
	ASSERT_EQ(0, ucma_bind(self->id, addr_ib(NEAR_GID, RDMA_PS_IB, 0)));
}

FIXTURE_TEARDOWN(service)
{
	ibsim_reset();
}

TEST_F(service, by_name_then_connect)
{
	struct cm_id listener = ucma_new(RDMA_PS_IB);
	struct conn conn = { .client = self->id };

	ASSERT_EQ(0, listen_on(listener, addr_ib(FAR_GID, RDMA_PS_IB, SINGLE_ID & 0xffff), 1));
	ASSERT_EQ(0, found(self->id, BY_NAME, 0, "single"));
	EXPECT_STREQ(FAR_GID, addr_host(ucma_dst(self->id)));
	EXPECT_EQ(SINGLE_ID, be64toh(ucma_dst(self->id).ib.sib_sid));
	ASSERT_EQ(0, ucma_resolve_route(self->id, SA_TIMEOUT_MS));
	ASSERT_EQ(0, expect_event(self->id.fd, EV_ROUTE_RESOLVED, NULL));
	ASSERT_EQ(0, ucma_connect(self->id, ucma_param(fake_qpn(), NULL, 0)));
	EXPECT_EQ(0, conn_take(&conn, listener) ?: conn_accept(&conn));
}

TEST_F(service, by_id_lists_every_record)
{
	ASSERT_EQ(0, found(self->id, BY_ID, DOUBLE_ID, ""));
	ASSERT_EQ(0, ucma_query(self->id, QUERY_IB_SERVICE, &self->list, sizeof(self->list)));
	ASSERT_EQ(2, self->list.count);
	EXPECT_STREQ(IBSIM_GID(1, 1), gid_text(self->list.recs[0].gid));
	EXPECT_STREQ(IBSIM_GID(1, 2), gid_text(self->list.recs[1].gid));
	EXPECT_STREQ("double", self->list.recs[1].name);
	EXPECT_EQ(DOUBLE_ID, be64toh(self->list.recs[1].id));
	EXPECT_EQ(0xffff, self->list.recs[1].pkey);
	EXPECT_STREQ(IBSIM_GID(1, 1), addr_host(ucma_dst(self->id)));
}

TEST_F(service, short_buffer_gets_the_count_and_what_fits)
{
	__u16 size = sizeof(self->list) - 1;

	ASSERT_EQ(0, found(self->id, BY_ID | BY_NAME, DOUBLE_ID, "double"));
	EXPECT_EQ(-ENOSPC, ucma_query(self->id, QUERY_IB_SERVICE, &self->list, 7));
	ASSERT_EQ(0, ucma_query(self->id, QUERY_IB_SERVICE, &self->list, size));
	EXPECT_EQ(2, self->list.count);
	EXPECT_STREQ("double", self->list.recs[0].name);
	EXPECT_STREQ("", self->list.recs[1].name);
}

TEST_F(service, no_record_allows_a_retry)
{
	ASSERT_EQ(0, look_up(self->id, BY_ID | BY_NAME, SINGLE_ID, "double"));
	EXPECT_EQ(-ENODATA, expect_event(self->id.fd, EV_ADDRINFO_ERROR, NULL));
	EXPECT_EQ(-EINVAL, ucma_resolve_route(self->id, SA_TIMEOUT_MS));
	EXPECT_EQ(0, found(self->id, BY_ID, SINGLE_ID, ""));
}

TEST_F(service, no_flags_ask_for_any_service)
{
	ASSERT_EQ(0, found(self->id, 0, DOUBLE_ID, "double"));
	EXPECT_EQ(SINGLE_ID, be64toh(ucma_dst(self->id).ib.sib_sid));
}

TEST_F(service, silent_sa)
{
	ibsim_set("service/delay_ms", IBSIM_HOLD);
	ASSERT_EQ(0, look_up(self->id, BY_NAME, 0, "single"));
	EXPECT_EQ(-ETIMEDOUT, expect_event(self->id.fd, EV_ADDRINFO_ERROR, NULL));
}

TEST_F(service, refused_commands)
{
	struct cm_id unbound = ucma_new(RDMA_PS_IB);

	EXPECT_EQ(-EINVAL, look_up(unbound, BY_NAME, 0, "single"));
	EXPECT_EQ(-ENODATA, ucma_query(self->id, QUERY_IB_SERVICE, &self->list, 8));
	EXPECT_EQ(0, ibsim_get("service/queries"));
	ASSERT_EQ(0, found(self->id, BY_NAME, 0, "single"));
	EXPECT_EQ(-EINVAL, look_up(self->id, BY_NAME, 0, "single"));
}

TEST_F(service, destroy_during_the_query)
{
	ibsim_set("service/delay_ms", IBSIM_HOLD);
	ASSERT_EQ(0, look_up(self->id, BY_NAME, 0, "single"));
	EXPECT_EQ(0, ucma_destroy(self->id));
	ibsim_set("service/delay_ms", 0);
	EXPECT_FALSE(ucma_pending(self->id.fd, QUIET_MS));
}

TEST(written_events_arrive_in_order_and_are_counted)
{
	const __u64 arg = 0x0102030405060708;
	struct cm_id id = ucma_new(RDMA_PS_TCP);
	struct rdma_ucm_event_resp event;

	ASSERT_EQ(0, write_event(id, EV_USER, 7, arg));
	ASSERT_EQ(0, write_event(id, EV_INTERNAL, 8, 0));
	ASSERT_EQ(0, write_event(id, EV_USER, 9, 0));
	ASSERT_EQ(EV_USER, ucma_next(id.fd, &event));
	EXPECT_EQ(7, event.status);
	EXPECT_EQ(TEST_UID, event.uid);
	EXPECT_EQ(0, memcmp(&arg, &event.param, sizeof(arg)));
	ASSERT_EQ(EV_INTERNAL, ucma_next(id.fd, &event));
	EXPECT_EQ(8, event.status);
	EXPECT_EQ(2, ucma_destroy(id));
	EXPECT_FALSE(ucma_pending(id.fd, 0));
}

TEST(refused_events)
{
	struct cm_id id = ucma_new(RDMA_PS_TCP), no_uid;

	EXPECT_EQ(-EINVAL, write_event(id, EV_ESTABLISHED, 0, 0));
	EXPECT_EQ(-EINVAL, write_event(id, EV_INTERNAL + 1, 0, 0));
	EXPECT_EQ(-ENOENT, write_event((struct cm_id){ id.fd, ~0U }, EV_USER, 0, 0));
	ASSERT_EQ(0, ucma_create(id.fd, 0, RDMA_PS_TCP, 0, &no_uid));
	EXPECT_EQ(-EINVAL, write_event(no_uid, EV_USER, 0, 0));
	EXPECT_FALSE(ucma_pending(id.fd, 0));
}

TEST_MAIN_WITH(ibsim_load)

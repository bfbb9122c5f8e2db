// SPDX-License-Identifier: GPL-2.0
/* What no Linux peer sends. This process plays the peer, through the simulator's tap. */
#include <fcntl.h>

#include "../engine/wire.h"
#include "provoke.h"

#include <infiniband/sa.h>

#define OWN_LID		IBSIM_LID(0, 1)
#define TAP_LID		0x1000
#define TAP_GID		"fe80::200:0:9:9"
#define LAST_REJECT	35
#define UNUSED_REJECT	34
#define LAST_SIDR	5

static int open_tap(void)
{
	int tap = open("/sys/kernel/debug/ibsim/tap/wire", O_RDWR | O_CLOEXEC);

	step(true, tap >= 0);
	return tap;
}

static void send_line(int tap, const char *line)
{
	struct ibsim_tap_packet packet;

	wire_build(&packet, text("%s slid=%u dlid=%u", line, TAP_LID, OWN_LID));
	step(sizeof(packet), write(tap, &packet, sizeof(packet)));
}

static void request_for_foreign_gid(void)
{
	step(0, listen_on(ucma_new(RDMA_PS_TCP), addr_ib(IBSIM_GID(0, 1), RDMA_PS_TCP, PORT), 1));
	send_line(open_tap(),
		  text("REQ local_id=1 service_id=%#x ca_guid=9 qpn=9 pkey=0xffff mtu=3 %s",
		       RDMA_PS_TCP << 16 | PORT,
		       "path.local_gid=" TAP_GID " path.remote_gid=fe80::200:0:8:8"));
	await_record();
}

const struct provocation tap_cases[] = {
	CASE(BAD_PATH, request_for_foreign_gid, "(code 12: the path's GID is not accepted)",
	     .needs_our_engine = true),
	{}
};

static struct cm_id connect_to_tap(__u16 ps)
{
	union addr src = addr_ib(IBSIM_GID(0, 1), ps, 0), dst = addr_ib(TAP_GID, ps, PORT);
	struct cm_id id = ucma_new(ps);
	struct ibv_path_data data = {
		.flags = PATH_FLAGS,
		.path = { .slid = htons(OWN_LID), .dlid = htons(TAP_LID), .pkey = 0xffff,
			  .mtu = IBV_MTU_1024 },
	};

	memcpy(&data.path.sgid, &src.ib.sib_addr, sizeof(data.path.sgid));
	memcpy(&data.path.dgid, &dst.ib.sib_addr, sizeof(data.path.dgid));
	step(0, resolve_addr(id, src, dst));
	step(0, ucma_set_option(id, RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, &data, sizeof(data)));
	step(0, expect_event(id.fd, EV_ROUTE_RESOLVED, NULL));
	step(0, ucma_connect(id, ucma_param(fake_qpn(), NULL, 0)));
	return id;
}

/* The client may dial again by itself, so each of its requests gets the same answer. */
static bool refuse_requests(int tap, struct cm_id id, int status)
{
	struct ibsim_tap_packet packet;

	while (read(tap, &packet, sizeof(packet)) > 0) {
		const char *ids = text("tid=%#llx remote_id=%llu", wire_get(&packet, "tid"),
				       wire_get(&packet, "local_id"));

		if (!strcmp(wire_name(&packet), "REQ"))
			send_line(tap, text("REJ %s reason=%d", ids, status));
		else if (!strcmp(wire_name(&packet), "SIDR_REQ"))
			send_line(tap, text("SIDR_REP %s status=%d", ids, status));
	}
	return ucma_pending(id.fd, 0);
}

static struct json_object *last_with_status(struct json_object *failures, int status)
{
	for (int i = json_object_array_length(failures) - 1; i >= 0; i--)
		if (number_at(json_object_array_get_idx(failures, i), "/status") == status)
			return json_object_array_get_idx(failures, i);
	return NULL;
}

/* Code 4 finds its id by a GUID, which a client does not know yet. A server's case has it. */
static int next_status(__u16 ps, int status)
{
	return status + 1 + (ps != RDMA_PS_UDP && status + 1 == REJ_TIMEOUT);
}

/* Each status has words, and only a program's refusal gets the advice for one. */
bool names_every_status(__u16 ps)
{
	int last = ps == RDMA_PS_UDP ? LAST_SIDR : LAST_REJECT, tap = open_tap();
	int by_program = ps == RDMA_PS_UDP ? SIDR_REJECT : REJ_CONSUMER;
	struct json_object *failures;
	bool all = true;

	for (int status = 1; status <= last + 1; status = next_status(ps, status)) {
		struct cm_id id = connect_to_tap(ps);

		step(true, WAIT_FOR(refuse_requests(tap, id, status)));
		step(status, expect_event(id.fd, EV_ANY_ERROR, NULL));
		close(id.fd);
	}
	close(tap);

	failures = tool_json("why pid %d", getpid());
	for (int status = 1; status <= last + 1; status = next_status(ps, status)) {
		struct json_object *failure = last_with_status(failures, status);
		bool blames_program = strstr(text_at(failure, "/check"), "from its program");
		/* The codes that have a reason of their own need no words after them. */
		bool is_bare = status > last || status == UNUSED_REJECT ||
			       strstr("stale_connection mtu_mismatch", text_at(failure, "/reason"));

		all &= contains(text_at(failure, "/text"),
				text("(code %d%s", status, is_bare ? ")" : ": "));
		if (status == by_program ? !blames_program : blames_program) {
			ksft_print_msg("%d: %s\n", status, text_at(failure, "/check"));
			all = false;
		}
	}
	return all;
}

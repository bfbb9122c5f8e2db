// SPDX-License-Identifier: GPL-2.0-only
/*
 * libFuzzer's target: one host against a peer that sends anything and an owner that calls
 * anything, at any time. The checks of model/ apply, but for those that need an honest peer.
 */
#include <stdlib.h>

#include "fuzz/script.h"
#include "model/model.h"

#define PEER		1
#define MAX_CONNS	8
#define MAX_STEPS	100
/* Two messages, such as a REP and then a DREQ, each with its tries and its early repeats. */
#define MAX_UNPROMPTED	100

static const u8 *script, *script_end;
static struct host host;
static bool crowded, listening;
/* What each connection has sent since the script's last step. */
static u32 sent[MAX_CONNS];

/*
 * All rules run the same code, so coverage cannot tell libFuzzer which it has reached. These
 * counters do: the linker sends the machine's look-ups through here.
 */
static u8 rules_taken[ICM_INPUTS][ICM_STATES][16]
	__attribute(section("__libfuzzer_extra_counters"));

typeof(icm_find_rule) __real_icm_find_rule;

const struct icm_rule *__wrap_icm_find_rule(enum icm_input input, enum icm_state state, u32 facts)
{
	const struct icm_rule *rule = __real_icm_find_rule(input, state, facts);

	if (rule)
		rules_taken[input][state][__builtin_ffs(rule->needs)] = 1;
	return rule;
}

static u8 next_byte(void)
{
	return script < script_end ? *script++ : 0;
}

static struct conn *next_conn(void)
{
	u8 place = next_byte();

	return place < host.n_conns && !host.conns[place]->freed ? host.conns[place] : NULL;
}

static void check_sent(struct host *from, u32 to, const union icm_mad *mad, struct conn *conn)
{
	struct icm_msg msg;

	require(!icm_parse(mad, &msg), "%s is sent", mad_name(mad));
	if (!conn)
		return;
	require(msg.receiver_id == conn->m.remote_id || icm_is_request(msg.type),
		"%s sends %s", conn_name(conn), mad_name(mad));
	require(++sent[(u8)be32_to_cpu(conn->m.local_id)] <= MAX_UNPROMPTED,
		"%s floods its peer", conn_name(conn));
}

static void ignore_event(struct conn *conn, enum ib_cm_event_type event)
{
}

/* The module copies as many bytes as these lengths say. This reads them without <rdma/iba.h>. */
static bool is_well_formed(const u8 *bytes)
{
	const u8 *body = bytes + IB_MGMT_MAD_HDR;

	if (memcmp(bytes, "\x01\x07\x02\x03", 4) || bytes[16])
		return false;
	switch (bytes[17] - 0x10) {
	case ICM_REQ:
	case ICM_REP:
		return body[0] || body[1] || body[2] || body[3];
	case ICM_MRA:
		return body[8] >> 6 != 3;
	case ICM_REJ:
		return body[9] >> 1 <= 72;
	case ICM_SIDR_REP:
		return body[5] <= 72;
	case ICM_APR:
		return body[8] <= 72;
	default:
		return bytes[17] >= 0x10 && bytes[17] <= 0x1a;
	}
}

static void receive(const union icm_mad *mad)
{
	struct icm_msg msg;
	bool accepted = !icm_parse(mad, &msg);

	trace("the peer sends %s", mad_name(mad));
	require(accepted == is_well_formed((const u8 *)mad) && msg.type <= ICM_TYPES,
		"the parser is wrong about %s", mad_name(mad));
	host.listening = listening && host.n_conns < MAX_CONNS;
	host.engine->receive(&host, PEER, mad);
}

static void receive_raw(void)
{
	union icm_mad mad = {};
	size_t size = min_t(size_t, sizeof(mad), script_end - script);

	memcpy(&mad, script, size);
	script += size;
	receive(&mad);
}

/* Guessing ids would take the fuzzer too long, so it changes a message that fits. */
static void write_fitting(union icm_mad *mad, enum icm_type type, const struct icm_machine *m)
{
	__be64 guid = cpu_to_be64(m->remote_guid);

	icm_write_blank(mad, type);
	if (type == ICM_REJ)
		icm_write_rej(mad, IB_CM_REJ_CONSUMER_DEFINED, &guid, sizeof(guid));
	if (type == ICM_DREQ)
		IBA_SET(CM_DREQ_REMOTE_QPN_EECN, &mad->dreq, m->local_qpn);
	mad->sender_id = type == ICM_SIDR_REP ? m->local_id : m->remote_id ?: cpu_to_be32(1);
	if (!icm_is_request(type) && type != ICM_SIDR_REP)
		mad->receiver_id = m->local_id;
}

static void receive_changed(void)
{
	static const struct icm_machine none;
	enum icm_type type = next_byte() % ICM_TYPES;
	struct conn *conn = next_conn();
	union icm_mad mad;

	write_fitting(&mad, type, conn ? &conn->m : &none);
	for (int changes = next_byte() % 8; changes; changes--) {
		u8 offset = next_byte();

		((u8 *)&mad)[offset] = next_byte();
	}
	receive(&mad);
}

static void connect(void)
{
	struct terms terms;
	u32 qpn;

	terms.service = next_byte() % (SERVICE_SIDR + 1);
	terms.response_time = next_byte() % 32;
	terms.packet_life = next_byte() % 64;
	terms.retries = next_byte() % 16;
	qpn = next_byte();
	if (host.n_conns < MAX_CONNS)
		owner_connect(&host, PEER, qpn, &terms);
}

static void call(void)
{
	static const u8 types[ICM_DO_DECLINE + 1] = {
		[ICM_DO_REP] = ICM_REP, [ICM_DO_RTU] = ICM_RTU, [ICM_DO_MRA] = ICM_MRA,
		[ICM_DO_DREQ] = ICM_DREQ, [ICM_DO_DREP] = ICM_DREP,
		[ICM_DO_SIDR_REP] = ICM_SIDR_REP,
	};
	struct conn *conn = next_conn();
	enum icm_input input = next_byte() % ARRAY_SIZE(types);
	u8 detail = next_byte();
	struct icm_machine before;
	union icm_mad mad;
	bool must_work;

	if (!conn || owner_is(conn, IN(GONE)) || input < ICM_DO_REP || input == ICM_DO_SIDR_REQ)
		return;
	icm_write_blank(&mad, types[input]);
	if (input == ICM_DO_REJ)
		icm_write_rej(&mad, detail, NULL, 0);
	if (input == ICM_DO_MRA)
		IBA_SET(CM_MRA_SERVICE_TIMEOUT, &mad.mra, detail);

	must_work = owner_may(conn, input) && input != ICM_DO_MIGRATE;
	memcpy(&before, &conn->m, sizeof(before));
	if (!owner_try(conn, input, &mad, input == ICM_DO_MRA && (detail & 0x80)))
		return;
	require(!must_work, "%s refuses %s", conn_name(conn), input_names[input]);
	require(!memcmp(&before, &conn->m, sizeof(before)), "%s fails, but changes %s",
		input_names[input], conn_name(conn));
}

static void tick(struct conn *conn)
{
	trace("%s: the timer fires", conn_name(conn));
	host.engine->tick(conn);
}

static void wait_until(ktime_t end)
{
	for (;;) {
		struct conn *conn, *first = NULL;
		ktime_t time = end + 1;

		for_each_conn(conn, &host) {
			ktime_t due = icm_machine_due(&conn->m);

			if (due && due < time) {
				time = due;
				first = conn;
			}
		}
		if (!first)
			break;
		now = max(now, time);
		tick(first);
	}
	now = end;
}

/* From a microsecond to a few days. */
static ktime_t next_duration(void)
{
	u8 byte = next_byte();

	return (4 + byte % 4) * NSEC_PER_USEC / 4 << byte / 4 % 40;
}

static void step_on_conn(enum op op)
{
	struct conn *conn = next_conn();
	enum icm_type type = op == OP_SEND_ERROR ? next_byte() % ICM_TYPES : ICM_TYPES;

	if (!conn)
		return;
	if (op == OP_TICK)
		tick(conn);
	else if (op == OP_SEND_ERROR)
		ours_send_failed(conn, type);
	else if (owner_is(conn, IN(DONE) | IN(GONE)) && icm_machine_is(&conn->m, ICM_OVER))
		ours_evict(conn);
}

static void step(enum op op)
{
	memset(sent, 0, sizeof(sent));
	switch (op) {
	case OP_RAW:
		receive_raw();
		break;
	case OP_MESSAGE:
		receive_changed();
		break;
	case OP_CONNECT:
		connect();
		break;
	case OP_CALL:
		call();
		break;
	case OP_WAIT:
		wait_until(now + next_duration());
		break;
	case OP_STALL:
		now += next_duration();
		break;
	case OP_CROWD:
		crowded = !crowded;
		ours_crowd(&host, PEER, crowded);
		break;
	case OP_FAST:
		host.fast = !host.fast;
		break;
	case OP_LISTEN:
		listening = !listening;
		break;
	default:
		step_on_conn(op);
	}
	check_lanes(&host, crowded ? ICM_WINDOW : 0);
	check_no_stale(&host);
}

/* Whatever the peer has asked for, all is gone three lingering states after its owner. */
static void finish(void)
{
	struct conn *conn;

	memset(sent, 0, sizeof(sent));
	for_each_conn(conn, &host)
		if (!owner_is(conn, IN(GONE)))
			owner_call(conn, ICM_DO_DESTROY, NULL, false);
	wait_until(ktime_add_ms(now, 3 * ICM_LINGER_MAX_MS));
	if (crowded)
		ours_crowd(&host, PEER, false);
	check_at_rest(&host);
}

int run_script(const u8 *data, size_t size) __asm__("LLVMFuzzerTestOneInput");

int run_script(const u8 *data, size_t size)
{
	static const struct driver fuzzer = {
		.send = check_sent, .event = ignore_event, .peers_lie = true,
	};

	if (!driver) {
		driver = &fuzzer;
		tracing = getenv("TRACE");
		host_init(&host, 0, MAX_CONNS, 1);
	}
	host_restart(&host);
	host.boots = 0;
	host.fast = true;
	listening = true;
	crowded = false;
	now = MS;
	script = data;
	script_end = data + size;
	for (int i = 0; i < MAX_STEPS && script < script_end; i++)
		step(next_byte() % OPS);
	finish();
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
/* Traces and failures, in words. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/model.h"

/* The status that tells a broken promise from a crash or a mistyped command. */
#define EXIT_BROKEN_PROMISE	3

const struct driver *driver;
ktime_t now;
bool tracing;

#define ICM(name)[ICM_##name] = #name
#define EVENT(name)[IB_CM_##name] = #name

static const char *const type_names[ICM_TYPES + 1] = {
	ICM(REQ), ICM(MRA), ICM(REJ), ICM(REP), ICM(RTU), ICM(DREQ), ICM(DREP), ICM(SIDR_REQ),
	ICM(SIDR_REP), ICM(LAP), ICM(APR), [ICM_TYPES] = "unknown",
};

static const char *const state_names[ICM_STATES] = {
	ICM(IDLE), ICM(LISTEN), ICM(REQ_SENT), ICM(REQ_RCVD), ICM(MRA_REQ_SENT), ICM(MRA_REQ_RCVD),
	ICM(REP_SENT), ICM(REP_RCVD), ICM(MRA_REP_SENT), ICM(MRA_REP_RCVD), ICM(ESTABLISHED),
	ICM(DREQ_SENT), ICM(DREQ_RCVD), ICM(TIMEWAIT), ICM(SIDR_REQ_SENT), ICM(SIDR_REQ_RCVD),
	ICM(RETRACTED), ICM(ABANDONED), ICM(CLOSING), ICM(CLOSED),
};

const char *const input_names[ICM_INPUTS] = {
	ICM(DO_LISTEN), ICM(DO_REQ), ICM(DO_REP), ICM(DO_RTU), ICM(DO_MRA), ICM(DO_REJ),
	ICM(DO_DREQ), ICM(DO_DREP), ICM(DO_SIDR_REQ), ICM(DO_SIDR_REP), ICM(DO_ESTABLISH),
	ICM(DO_MIGRATE), ICM(DO_DESTROY), ICM(DO_DECLINE),
};

const char *const event_names[IB_CM_SIDR_REP_RECEIVED + 1] = {
	EVENT(REQ_ERROR), EVENT(REQ_RECEIVED), EVENT(REP_ERROR), EVENT(REP_RECEIVED),
	EVENT(RTU_RECEIVED), EVENT(USER_ESTABLISHED), EVENT(DREQ_ERROR), EVENT(DREQ_RECEIVED),
	EVENT(DREP_RECEIVED), EVENT(TIMEWAIT_EXIT), EVENT(MRA_RECEIVED), EVENT(REJ_RECEIVED),
	EVENT(LAP_ERROR), EVENT(LAP_RECEIVED), EVENT(APR_RECEIVED), EVENT(SIDR_REQ_ERROR),
	EVENT(SIDR_REQ_RECEIVED), EVENT(SIDR_REP_RECEIVED),
};

const char *const phase_names[PHASES] = {
	"new", "requesting", "asked", "accepting", "accepted", "connected", "leaving",
	"told to leave", "querying", "queried", "draining", "done", "gone",
};

/* The last few of these strings stay valid. */
static __printf(1, 2) const char *text(const char *format, ...)
{
	static char buffers[4][100];
	static unsigned int next;
	char *buffer = buffers[next++ % ARRAY_SIZE(buffers)];
	va_list args;

	va_start(args, format);
	vsnprintf(buffer, sizeof(buffers[0]), format, args);
	va_end(args);
	return buffer;
}

const char *conn_name(const struct conn *conn)
{
	return text("id %x of host %u (%s%s)", be32_to_cpu(conn->m.local_id), conn->host->address,
		    state_names[conn->m.state], icm_machine_is_queued(&conn->m) ? ", queued" : "");
}

const char *mad_name(const union icm_mad *mad)
{
	static const char *const subjects[] = { "a REQ", "a REP", "other", "nothing" };
	struct icm_msg msg;

	if (icm_parse(mad, &msg))
		return text("malformed %s", type_names[msg.type]);
	return text("%s %x>%x%s", type_names[msg.type], be32_to_cpu(msg.sender_id),
		    be32_to_cpu(msg.receiver_id), msg.type != ICM_REJ ? "" :
		    text(" (reason %u, about %s)", msg.reason, subjects[msg.subject]));
}

void trace_line(const char *format, ...)
{
	va_list args;

	printf("%11.3f ms  ", (double)now / MS);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
}

void fail(const char *format, ...)
{
	va_list args;

	if (!tracing && driver->failed)
		driver->failed();
	printf("FAIL: ");
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
	fflush(stdout);
	/* Not _Exit(): libFuzzer saves its input in an exit handler. */
	exit(EXIT_BROKEN_PROMISE);
}

// SPDX-License-Identifier: GPL-2.0
/* The counters in sysfs, and the tracepoints. */
#include "fixture.h"

#define TRACING		"/sys/kernel/tracing/"
#define EVENTS		TRACING "events/ib_cma/"

static const char * const messages[] = {
	"req", "mra", "rej", "rep", "rtu", "dreq", "drep", "sidr_req", "sidr_rep", "lap", "apr",
};

/* The counters of a folder that are not 0, as "req=1 rep=2". */
static const char *counts(const char *folder)
{
	const struct dialog port = { .device = "ibsim0" };
	const char *result = "";

	for (size_t i = 0; i < ARRAY_SIZE(messages); i++) {
		long value = counter(&port, text("%s/%s", folder, messages[i]));

		if (value)
			result = join(result, text("%s=%ld", messages[i], value));
	}
	return result;
}

TEST_F(engine, counters_of_clean_exchanges)
{
	replug();
	in_state("active TIMEWAIT");
	in_state("passive TIMEWAIT");
	in_state("passive refusing");
	in_state("SIDR answered");
	send_msg(in_state("SIDR_REQ_SENT"), "SIDR_REP");
	send_msg(in_state("MRA_REQ_RCVD"), "REJ");
	send_msg(in_state("ESTABLISHED after LAP"), "APR");
	EXPECT_STREQ(text("req=3 mra=1 rej=1 rep=1 rtu=2 dreq=1 drep=1 sidr_req=1 sidr_rep=1\n"
			  "lap=1 apr=1"),
		     counts("cm_rx_msgs"));
	EXPECT_STREQ("req=2 rej=1 rep=2 rtu=1 dreq=1 drep=1 sidr_req=1 sidr_rep=1",
		     counts("cm_tx_msgs"));
	EXPECT_STREQ("", counts("cm_rx_duplicates"));
	EXPECT_STREQ("", counts("cm_tx_retries"));
}

TEST_F(engine, counters_of_duplicates)
{
	replug();
	send_msg(in_state("MRA_REQ_SENT"), "REQ");
	send_msg(in_state("MRA_REQ_RCVD"), "MRA");
	send_msg(in_state("active ESTABLISHED"), "REP");
	send_msg(in_state("passive ESTABLISHED"), "RTU");
	send_msg(in_state("passive DREQ_RCVD"), "DREQ");
	send_msg(in_state("passive TIMEWAIT"), "DREQ");
	send_msg(dialog_new(), "DREQ remote_id=7");
	send_msg(in_state("SIDR_REQ_RCVD"), "SIDR_REQ");
	send_msg(in_state("ESTABLISHED after LAP"), "LAP");
	EXPECT_STREQ("req=1 mra=1 rep=1 rtu=1 dreq=3 sidr_req=1 lap=1", counts("cm_rx_duplicates"));
	/* To stock, the answer to a DREQ for no connection is a repeat too. */
	EXPECT_STREQ(text("mra=1 rtu=1 drep=%d", ENGINE_DIFFERS(1, 2)), counts("cm_tx_retries"));
}

TEST_F(engine, counters_of_repeats)
{
	struct dialog *d;

	replug();
	in_state("REQ_SENT");
	d = in_state("REP_SENT");
	in_state("active DREQ_SENT");
	in_state("SIDR_REQ_SENT");
	pass_ms(CM_RETRIES * REQ_WAIT_MS + 100);
	send_msg(d, "RTU");
	pass_ms(REQ_WAIT_MS + 100);
	EXPECT_STREQ("req=4 rep=3 rtu=1 dreq=3 sidr_req=3", counts("cm_tx_msgs"));
	EXPECT_STREQ("req=2 rep=2 dreq=2 sidr_req=2", counts("cm_tx_retries"));
}

#define OF_AN_ID	"cm_id local_id remote_id state lap_state"

static const struct {
	const char *names, *fields;
} tracepoints[] = {
	{ "send_req send_rep send_dup_req send_dup_rep send_rtu send_mra send_sidr_req\n"
	  "send_sidr_rep send_dreq send_drep dreq_skipped",
	  OF_AN_ID },
	{ "send_cm_rtu_err establish_err no_listener_err send_drep_err dreq_unknown_err\n"
	  "send_unknown_rej_err rej_unknown_err mra_unknown_err qp_init_err qp_rtr_err qp_rts_err",
	  OF_AN_ID },
	{ "send_rej", "cm_id local_id remote_id state reason" },
	{ "issue_rej issue_drep staleconn_err no_priv_err", "local_id remote_id" },
	{ "remote_no_priv_err insert_failed_err", "remote_id" },
	{ "send_rep_err", "local_id state" },
	{ "rep_unknown_err", "local_id remote_id state" },
	{ "handler_err", "event" },
	{ "mad_send_err", "state wc_status" },
};

static const char *fields_of(const char *name)
{
	char *rest = strdup(file_read(EVENTS "icm_%s/format", name) ?: "");
	const char *result = "";

	while ((rest = strstr(rest, "\tfield:"))) {
		const char *field = strrchr(strsep(&rest, ";"), ' ') + 1;

		if (strncmp(field, "common_", 7))
			result = join(result, field);
	}
	return result;
}

TEST_F(engine, tracepoints_have_stocks_names_and_fields)
{
	for (size_t i = 0; i < ARRAY_SIZE(tracepoints); i++) {
		char *rest = text("%s", tracepoints[i].names), *name;

		while ((name = strsep(&rest, " "))) {
			EXPECT_STREQ(tracepoints[i].fields, fields_of(name))
				TH_LOG("of %s", name);
		}
	}
	EXPECT_STREQ(OF_AN_ID, fields_of(has_mra_call() ? "send_mra_unknown_err" :
							  "prepare_mra_unknown_err"));
}

TEST_F(engine, tracepoints_fire)
{
	static const char * const rows[][3] = {
		{ "IDLE", "req", "send_req" },
		{ "REQ_RCVD", "rep", "send_rep" },
		{ "REQ_RCVD", "rej", "send_rej" },
		{ "REP_RCVD", "rtu", "send_rtu" },
		{ "MRA_REQ_SENT", "REQ", "send_dup_req" },
		{ "active ESTABLISHED", "REP", "send_dup_rep" },
		{ "active ESTABLISHED", "dreq", "send_dreq" },
		{ "active DREQ_RCVD", "drep", "send_drep" },
		{ "IDLE", "sidr_req", "send_sidr_req" },
		{ "SIDR_REQ_RCVD", "sidr_rep", "send_sidr_rep" },
		{ "IDLE", "dreq", "dreq_skipped" },
		{ "IDLE", "rep", "send_rep_err" },
		{ "IDLE", "rtu", "send_cm_rtu_err" },
		{ "IDLE", "drep", "send_drep_err" },
		{ "IDLE", "rej", "send_unknown_rej_err" },
		{ "IDLE", NOTIFY_COMM_EST, "establish_err" },
		{ "IDLE", "init_qp_attr qp_state=1", "qp_init_err" },
		{ "IDLE", "init_qp_attr qp_state=2", "qp_rtr_err" },
		{ "IDLE", "init_qp_attr qp_state=3", "qp_rts_err" },
		{ "IDLE", "REQ", "issue_rej" },
		{ "IDLE", "REQ", "no_listener_err" },
		{ "IDLE", "DREQ remote_id=7", "issue_drep" },
		{ "IDLE", "DREQ remote_id=7", "no_priv_err" },
		{ "IDLE", "REP remote_id=7", "remote_no_priv_err" },
		{ "IDLE", "REP", "rep_unknown_err" },
		{ "active DREQ_RCVD", "REJ about=2", "rej_unknown_err" },
		{ "active DREQ_RCVD", "MRA about=1", "mra_unknown_err" },
	};
	const char *trace, *missing = "";

	ASSERT_EQ(0, file_write(TRACING "trace", "\n"));
	ASSERT_EQ(0, file_write(EVENTS "enable", "1"));
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		step(in_state(rows[i][0]), rows[i][1]);
	ASSERT_EQ(0, file_write(EVENTS "enable", "0"));
	trace = file_read(TRACING "trace");
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		if (!strstr(trace, text(" icm_%s: ", rows[i][2])))
			missing = join(missing, rows[i][2]);
	EXPECT_STREQ("", missing);
	EXPECT_NE(NULL, strstr(trace, "state=IDLE"));
	if (getenv("TRACE"))
		puts(trace);
}

TEST_MAIN_WITH(build_engine)

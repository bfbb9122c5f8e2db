// SPDX-License-Identifier: GPL-2.0
/*
 * Provokes every reason, and reads it back through rdmacm and the tracepoint.
 *
 *   rxe0     - rxe0_net (dummy)  10.1.0.1       ibsim0 -+- ibsim1
 *   siw0     - siw0_net (dummy)  10.2.0.1               SA
 *              plain0   (dummy)  10.3.0.1
 *   rxe_veth - veth0             10.4.0.1 --- a peer with no address
 *   rxe_near - near              10.8.0.1 --- far 10.8.0.2 - rxe_far
 *
 * lab: ours alone short timeout=600
 */
#include <ctype.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "crossover.h"
#include "kselftest.h"
#include "provoke.h"

#define TRACING "/sys/kernel/tracing/"

static const struct provocation *const tables[] = {
	local_cases, host_cases, peer_cases, link_cases, tap_cases, NULL
};

/* What the cases change. */
static struct sysctl {
	const char *path;
	char *value;
} sysctls[] = {
	{ UCM_SYSCTL "max_user_ids" },
	{ UCM_SYSCTL "max_user_memberships" },
	{ UCM_SYSCTL "max_overflow" },
	{ "/proc/sys/net/ipv4/ip_local_port_range" },
	{ STRICT_MTU },
	{ MAX_REQUESTS },
	{}
};

/* The case that is running, and the last record from before it. */
static struct {
	const struct provocation *test;
	const char *name;
	long seq;
} running;

static bool provoked(const struct provocation *test)
{
	int status;
	pid_t pid;

	fflush(stdout);
	pid = fork();
	if (!pid) {
		test->provoke();
		_exit(0);
	}
	step(pid, waitpid(pid, &status, 0));

	return !status;
}

static void restore_settings(void)
{
	for (struct sysctl *sysctl = sysctls; sysctl->path; sysctl++)
		if (sysctl->value)
			step(0, file_write(sysctl->path, "%s", sysctl->value));
	ibsim_reset();
}

/* A case may leave several records of its reason, as one for each end. */
static struct json_object *new_record(void)
{
	struct json_object *json = tool_json("why reason %s", running.name);

	for (size_t i = 0; i < json_object_array_length(json); i++) {
		struct json_object *record = json_object_array_get_idx(json, i);

		if (number_at(record, "/seq") > running.seq &&
		    strstr(text_at(record, "/text"), running.test->says))
			return record;
	}
	return NULL;
}

void await_record(void)
{
	WAIT_FOR(new_record());
}

static bool explained(const struct provocation *test)
{
	char *name = strdupa(test->name), pointer[64], traced[64];
	struct json_object *json;
	long count;

	for (char *c = name; *c; c++)
		*c = tolower(*c);
	running.test = test;
	running.name = name;
	running.seq = number_at(tool_json("why last 1"), "/0/seq");
	snprintf(traced, sizeof(traced), " reason=%s ", test->name);
	snprintf(pointer, sizeof(pointer), "/failures/%s", name);
	count = number_at(tool_json("stats"), pointer);
	step(0, file_write(TRACING "trace", "\n"));
	if (!provoked(test))
		return false;

	json = new_record();
	if (!json)
		ksft_print_msg("no new record says \"%s\"; the last: %s\n", test->says,
			       tool_text("why last 3"));
	return json && contains(text_at(json, "/check"), test->advises ?: "") &&
	       contains(tool_text("why reason %s", name), text_at(json, "/check")) &&
	       number_at(tool_json("stats"), pointer) > count &&
	       contains(file_read(TRACING "trace"), traced);
}

static bool is_chosen(const char *name)
{
	if (strcasestr(name, getenv("CASE") ?: ""))
		return true;
	ksft_test_result_skip("%s: not chosen by CASE\n", name);
	return false;
}

static void run_case(const struct provocation *test)
{
	bool passed;

	if (!is_chosen(test->name))
		return;
	if (test->needs_our_engine && engine_is_stock()) {
		ksft_test_result_skip("%s: only our ib_cm knows this\n", test->name);
		return;
	}
	if (test->needs_kernel && !kernel_is_at_least(test->needs_kernel)) {
		ksft_test_result_skip("%s: only Linux %s or later has this fault\n", test->name,
				      test->needs_kernel);
		return;
	}
	if (test->setting)
		test->setting(true);
	passed = explained(test);
	if (test->setting)
		test->setting(false);
	restore_settings();
	ksft_test_result(passed, "%s: %s\n", test->name, test->says);
}

static bool has_case[__RDMA_CM_R_MAX];

static int count_cases(const struct provocation *table)
{
	int count;

	for (count = 0; table[count].name; count++)
		has_case[table[count].reason] = true;
	return count;
}

static void run_cases(const struct provocation *table)
{
	for (; table->name; table++)
		run_case(table);
}

static bool every_reason_has_a_case(void)
{
	bool all = true;

	for (int reason = RDMA_CM_R_NONE + 1; reason < __RDMA_CM_R_MAX; reason++) {
		if (!has_case[reason])
			ksft_print_msg("no case provokes reason %d\n", reason);
		all &= has_case[reason];
	}
	return all;
}

int main(void)
{
	int count = count_cases(netns_cases);

	for (int i = 0; tables[i]; i++)
		count += count_cases(tables[i]);
	topo_begin();
	topo_basic();
	ibsim_load();
	for (struct sysctl *sysctl = sysctls; sysctl->path; sysctl++)
		if (!access(sysctl->path, F_OK))
			sysctl->value = strdup(file_read("%s", sysctl->path));
	step(0, file_write(TRACING "events/rdma_cma/cm_failure/enable", "1"));

	ksft_print_header();
	ksft_set_plan(count + 3);
	ksft_test_result(every_reason_has_a_case(), "every reason has a case\n");

	/* The netns mode can change only while there is one namespace. */
	run_cases(netns_cases);
	topo_veth("veth0", 4);
	topo_rdma_add("rxe_veth", "rxe", "veth0");
	crossover_build();
	for (int i = 0; tables[i]; i++)
		run_cases(tables[i]);
	if (is_chosen("reject codes"))
		ksft_test_result(names_every_status(RDMA_PS_TCP), "reject codes\n");
	if (is_chosen("SIDR statuses"))
		ksft_test_result(names_every_status(RDMA_PS_UDP), "SIDR statuses\n");

	step(0, file_write(TRACING "events/rdma_cma/cm_failure/enable", "0"));
	ksft_finished();
}

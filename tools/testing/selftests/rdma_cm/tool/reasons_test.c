// SPDX-License-Identifier: GPL-2.0
/*
 * Provokes every reason, and reads it back through rdmacm and the tracepoint.
 *
 *   rxe0     - rxe0_net (dummy)  10.1.0.1       ibsim0 -+- ibsim1
 *   siw0     - siw0_net (dummy)  10.2.0.1               SA
 *              plain0   (dummy)  10.3.0.1
 *   rxe_veth - veth0             10.4.0.1 --- a peer with no address
 *
 * lab: ours alone short
 */
#include <ctype.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "kselftest.h"
#include "provoke.h"

#define TRACING "/sys/kernel/tracing/"

static const struct provocation *const tables[] = { local_cases, peer_cases };

/* What the cases change. */
static struct sysctl {
	const char *path;
	char *value;
} sysctls[] = {
	{ UCM_SYSCTL "max_user_ids" },
	{ UCM_SYSCTL "max_user_memberships" },
	{ UCM_SYSCTL "max_overflow" },
	{ "/proc/sys/net/ipv4/ip_local_port_range" },
	{}
};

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

	for (struct sysctl *sysctl = sysctls; sysctl->path; sysctl++)
		step(0, file_write(sysctl->path, "%s", sysctl->value));
	ibsim_reset();
	return !status;
}

static bool explained(const struct provocation *test)
{
	long seq = number_at(tool_json("why last 1"), "/0/seq"), count;
	char *name = strdupa(test->name), pointer[64], traced[64];
	struct json_object *json;

	for (char *c = name; *c; c++)
		*c = tolower(*c);
	snprintf(traced, sizeof(traced), " reason=%s ", test->name);
	snprintf(pointer, sizeof(pointer), "/failures/%s", name);
	count = number_at(tool_json("stats"), pointer);
	step(0, file_write(TRACING "trace", "\n"));
	if (!provoked(test))
		return false;

	json = tool_json("why reason %s last 1", name);
	if (number_at(json, "/0/seq") <= seq) {
		ksft_print_msg("not recorded; the last: %s\n", tool_text("why last 2"));
		return false;
	}
	return contains(text_at(json, "/0/text"), test->says) &&
	       contains(tool_text("why reason %s last 1", name), text_at(json, "/0/check")) &&
	       number_at(tool_json("stats"), pointer) > count &&
	       contains(file_read(TRACING "trace"), traced);
}

static const struct provocation *case_for(enum rdma_cm_reason reason)
{
	for (int i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct provocation *test = tables[i]; test->name; test++)
			if (test->reason == reason)
				return test;
	return NULL;
}

int main(void)
{
	const char *only = getenv("CASE") ?: "";

	topo_begin();
	topo_basic();
	topo_veth("veth0", 4);
	topo_rdma_add("rxe_veth", "rxe", "veth0");
	ibsim_load();
	for (struct sysctl *sysctl = sysctls; sysctl->path; sysctl++)
		sysctl->value = strdup(file_read("%s", sysctl->path));
	step(0, file_write(TRACING "events/rdma_cma/cm_failure/enable", "1"));

	ksft_print_header();
	ksft_set_plan(__RDMA_CM_R_MAX - 1);
	for (int reason = RDMA_CM_R_NONE + 1; reason < __RDMA_CM_R_MAX; reason++) {
		const struct provocation *test = case_for(reason);

		if (!test)
			ksft_test_result_fail("no case provokes reason %d\n", reason);
		else if (!strcasestr(test->name, only))
			ksft_test_result_skip("%s: not chosen by CASE\n", test->name);
		else
			ksft_test_result(explained(test), "%s\n", test->name);
	}

	step(0, file_write(TRACING "events/rdma_cma/cm_failure/enable", "0"));
	ksft_finished();
}

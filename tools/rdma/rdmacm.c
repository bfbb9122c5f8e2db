// SPDX-License-Identifier: GPL-2.0
/* rdmacm: shows what the RDMA connection manager is doing, and why it failed. */
#include <getopt.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "rdmacm.h"
#include "rule.h"

bool json_output, show_details;

/* The first match of an abbreviation wins, so a new command goes at the end. */
static const struct command {
	const char *name;
	int (*run)(char **args);
	const char *synopsis;
	const char *purpose;
} commands[] = {
	{ "ids", cmd_ids, " [FILTER] [state STATE] [reason REASON] [OWNER]",
	  "list the ids of this network namespace" },
	{ "why", cmd_why,
	  " [FILTER] [reason REASON] [OWNER] [since TIME] [last N] [follow [count N]]",
	  "explain recent failures, oldest first; or follow new ones" },
	{ "stats", cmd_stats, "", "show counters, latency histograms and which ib_cm runs" },
	{ "monitor", cmd_monitor, " [FILTER] [state STATE] [reason REASON] [count N]",
	  "print state changes as they happen" },
	{ "probe", cmd_probe, " HOST[:PORT] [src ADDR] [dev DEVICE] [timeout MS]",
	  "resolve, route and (with a port) connect, step by step" },
	{ "explain", cmd_explain, " [REASON]", "describe one reason, or all" },
	{ "closed", cmd_closed, " [FILTER] [reason REASON] [OWNER] [since TIME] [last N]",
	  "list recently ended connections, and who ended them" },
	{ "peers", cmd_peers, " [dst PREFIX]",
	  "show connections, failures, repeats and response time by peer" },
	{ "metrics", cmd_metrics, "", "print the counters and histograms for Prometheus" },
	{ "kill", cmd_kill, " [FILTER] [state established] [OWNER]",
	  "end the connections that match; needs at least one keyword" },
	{ "rule", cmd_rule,
	  " add [pref N] [MATCH] set SETTINGS | del [pref N] [MATCH] | show | flush",
	  "set options for the ids that match; -b FILE makes many changes at once" },
	{}
};

static int usage(FILE *to, const struct command *only)
{
	fputs("Usage: rdmacm [OPTIONS] COMMAND\n\n", to);
	for (const struct command *cmd = commands; cmd->name; cmd++)
		if (!only || cmd == only)
			fprintf(to, "  %s%s\n      %s\n", cmd->name, cmd->synopsis, cmd->purpose);
	fputs("\nOPTIONS := -j, --json | -p, --pretty | -d, --details |\n"
	      "           -h, --help | -V, --version | -b, --batch FILE (with no COMMAND)\n"
	      "FILTER  := [id N] [dev DEVICE] [netdev NAME] [src PREFIX] [dst PREFIX] [port N]\n"
	      "OWNER   := [pid N] [uid N] [module NAME]\n"
	      "MATCH   := [src PREFIX] [dst PREFIX] [port N[-M]] [uid N | module NAME]\n"
	      "SETTINGS := [connect-timeout MS] [keepalive MS] [tos N] [ack-timeout N]\n"
	      "           [min-rnr N] [dev DEVICE] [persist on|off]\n"
	      "PREFIX  := an address or GID, with or without /LENGTH\n"
	      "TIME    := 90s, 10m, 1h30m or 2d ago | 03:15 | 2025-01-31 | 2025-01-31T03:15:00\n\n"
	      "Exit status: 0 done, 1 bad command line, 2 system error,\n"
	      "3 rdma-cm-ng is not loaded, 4 the probe stopped at a step.\n", to);
	return to == stdout ? EXIT_SUCCESS : EXIT_USAGE;
}

/* As in iproute2, a command may be cut short. */
static const struct command *find_command(const char *word)
{
	for (const struct command *cmd = commands; *word && cmd->name; cmd++)
		if (!strncmp(cmd->name, word, strlen(word)))
			return cmd;
	usage_error("unknown command \"%s\"; try \"rdmacm help\"", escape(word));
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "pretty", no_argument, NULL, 'p' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ "details", no_argument, NULL, 'd' },
		{ "batch", required_argument, NULL, 'b' },
		{}
	};
	const struct command *cmd;
	const char *batch = NULL;
	bool help = false;
	int opt;

	while ((opt = getopt_long_only(argc, argv, "jphVdb:", options, NULL)) != -1) {
		switch (opt) {
		case 'j':
			json_output = true;
			break;
		case 'p':
			json_flags |= JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED;
			break;
		case 'd':
			show_details = true;
			break;
		case 'b':
			if (batch)
				usage_error("-b is given twice; pipe the files to \"-b -\"");
			batch = optarg;
			break;
		case 'h':
			help = true;
			break;
		case 'V':
			printf("rdmacm (rdma-cm-ng), netlink version %d\n", RDMA_CM_GENL_VERSION);
			return EXIT_SUCCESS;
		default:
			usage_error("try \"rdmacm help\"");
		}
	}

	argv += optind;
	if (batch && argv[0])
		usage_error("-b takes one file and no command, not \"%s\"", escape(argv[0]));
	if (batch && !help)
		return run_batch(batch);
	if (!argv[0])
		return usage(help ? stdout : stderr, NULL);
	if (!strcmp(argv[0], "help"))
		return usage(stdout, NULL);
	cmd = find_command(argv[0]);
	if (help || (argv[1] && !strcmp(argv[1], "help")))
		return usage(stdout, cmd);
	return cmd->run(argv + 1);
}

int main(int argc, char **argv)
{
	int status;

	/* JSON is UTF-8 whatever the user's locale. */
	setlocale(LC_CTYPE, "C.UTF-8");

	status = run(argc, argv);
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_SYSTEM, "cannot write the output");
	return status;
}

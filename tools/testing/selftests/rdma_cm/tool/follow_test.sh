#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# rdmacm why follow and monitor, also across a reload of the modules.
#
#   rxe0 - rxe0_net  10.1.0.1
#
# lab: ours reloads full
. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/lib/topo.sh"

DEADLINE=30

# fail_at HOST: leaves a no_route for 10.99.0.HOST.
fail_at() { ! rdmacm probe "10.99.0.$1" >/dev/null; }

has_lines() { (($(wc -l <"$1") >= $2)); }

# The last group that a watcher joins is the controller's, number 16.
watchers_are() {
	(($(awk '$2 == 16 && and(strtonum("0x" $4), 0x8000)' /proc/net/netlink | wc -l) == $1))
}

follows_only_what_is_new() {
	local pid

	fail_at 1 || return
	timeout "$DEADLINE" rdmacm -j why follow dst 10.99.0.0/30 count 3 >/tmp/follow &
	pid=$!
	# Each line must come by itself, although the output is a file.
	wait_for "$DEADLINE" watchers_are 1 && fail_at 2 && wait_for "$DEADLINE" has_lines /tmp/follow 1 &&
		fail_at 9 && fail_at 3 && fail_at 1 && wait "$pid" &&
		expect_eq "$(jq -Rj 'fromjson | "\(.reason) \(.dst.addr), "' /tmp/follow)" \
			"no_route 10.99.0.2, no_route 10.99.0.3, no_route 10.99.0.1, "
}

begins_in_the_past_if_asked() {
	fail_at 21 && fail_at 22 || return
	timeout "$DEADLINE" rdmacm why last 1 follow count 1 | grep "no_route .*peer=10.99.0.22:" &&
		timeout "$DEADLINE" rdmacm why follow since 1h dst 10.99.0.20/30 count 1 |
		grep "no_route .*peer=10.99.0.21:"
}

survives_a_reload() {
	local pids=() status

	rdmacm -j why follow >/tmp/follow 2>/tmp/follow.err &
	pids+=($!)
	rdmacm monitor state addr_resolved >/tmp/monitor 2>/tmp/monitor.err &
	pids+=($!)
	# The failure after the reload has a lower sequence number than those before it.
	wait_for "$DEADLINE" watchers_are 2 && fail_at 31 && fail_at 32 &&
		wait_for "$DEADLINE" has_lines /tmp/follow 2 &&
		lab-cm none && wait_for "$DEADLINE" grep -q "was unloaded; waiting" /tmp/follow.err &&
		lab-cm "$CM" && wait_for "$DEADLINE" grep -q "is loaded again" /tmp/monitor.err &&
		fail_at 33 && rdmacm probe "${IP4[rxe]}" &&
		wait_for "$DEADLINE" grep -q 10.99.0.33 /tmp/follow &&
		wait_for "$DEADLINE" grep -q "addr_resolved .* rxe0/1" /tmp/monitor
	status=$?
	kill "${pids[@]}" && wait "${pids[@]}"
	cat /tmp/follow.err /tmp/monitor.err
	((!status)) && expect_eq "$(wc -l </tmp/follow) $(wc -l </tmp/monitor.err)" "3 2"
}

make_devices rxe || exit
defer topo_cleanup
ktap_case "follows only what is new" follows_only_what_is_new
ktap_case "begins in the past if asked" begins_in_the_past_if_asked
ktap_case "survives a reload" survives_a_reload
ktap_done

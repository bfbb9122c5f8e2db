#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# launch.sh without the lab's environment. "make test-graft" tries the installed tests.
# lab: sample
. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/lib/topo.sh"

# gives STATUS TEXT ARGUMENT...
gives() {
	local output

	output=$(env -i PATH=/usr/bin "$SELFTESTS/launch/launch.sh" "${@:3}" 2>&1)
	expect_eq $? "$1" && [[ $output == *"# on $CM "*"engine $ENGINE,"*$2* ]] && return
	echo "$output"
	return 1
}

# The case expects two addresses to be unreachable.
runs_behind_a_default_route() {
	local before

	before=$(ip route; ip -6 route show root fd00::/8)
	gives 0 "ok 1 each.rxe.refused_at_once" addr/resolve_test short -r each.rxe.refused_at_once &&
		expect_eq "$(ip route; ip -6 route show root fd00::/8)" "$before"
}

heeds_the_engine() {
	if [[ $ENGINE == ours ]]; then
		gives 4 "SKIP needs the lab's second guest" addr/resolve_test "engine peer"
	else
		gives 4 "SKIP needs rdma-cm-ng's ib_cm" addr/resolve_test "engine peer"
	fi
}

avoids_a_used_network() {
	ip address add fd00:7::9/64 dev uplink nodad &&
		gives 4 "SKIP needs the network fd00:7::/64" addr/resolve_test ""
}

avoids_a_device() {
	add_device precious siw uplink && gives 4 "SKIP*precious, use hardware" addr/resolve_test ""
}

defer topo_cleanup
topo veth uplink 200 && topo_made+=(uplink) || exit
ip -batch - <<-END || exit
	route add default via 10.200.0.2
	route add default via fd00:200::2
END

ktap_case "runs behind a default route" runs_behind_a_default_route
ktap_case "skips for a peer" gives 4 "SKIP needs the lab's second guest" addr/resolve_test "peer"
ktap_case "skips for a later kernel" gives 4 "SKIP*KERNEL=99.1" addr/resolve_test "kernels=99.1"
ktap_case "skips for the debug kernel" gives 4 "SKIP*KERNEL=debug" addr/resolve_test kernels=debug
ktap_case "does not skip for an earlier kernel" \
	gives 4 "SKIP needs the lab's second guest" addr/resolve_test "kernels=5.19 peer"
ktap_case "skips for the engine only on stock's" heeds_the_engine
ktap_case "skips for the simulator" gives 4 "SKIP needs the lab's InfiniBand" ib/route_test ""
ktap_case "skips for a program" gives 4 "SKIP needs the program rdmacm" tool/probe_test ""
ktap_case "avoids a network that is in use" avoids_a_used_network
ktap_case "avoids a machine with a device" avoids_a_device
ktap_done

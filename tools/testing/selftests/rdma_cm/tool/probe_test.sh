#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# rdmacm probe, which also runs on stock.
#
#	the devices of topo.h; rxe0_net also has fe80::7
#	rxe1 - rxe1_net (veth) 10.4.0.1 - peer, which has no address
. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/lib/topo.sh"

defer topo_cleanup
make_devices rxe siw plain && ip address add fe80::7/64 dev rxe0_net nodad || exit
topo veth rxe1_net 4 && topo_made+=(rxe1_net) && add_device rxe1 rxe rxe1_net || exit

# probes STATUS JQ-FILTER WANTED ARGUMENT...
probes() {
	rdmacm -j probe "${@:4}" >/tmp/probe.json
	expect_eq $? "$1" && expect_eq "$(jq -r "[$2] | join(\" \")" /tmp/probe.json)" "$3" && return
	cat /tmp/probe.json
	return 1
}

# stops STEP REASON ARGUMENT...: stock has no reason to give.
stops() {
	probes 4 '.[-1] | .step, .ok, .failure.reason // "none"' "$1 false $(differs "$2" none)" \
		"${@:3}"
}

listens() { rdma resource show cm_id state LISTEN | grep -q ":$1 "; }

# connects ADDRESS TARGET WANTED
connects() {
	local status

	rping -s -a "$1" -p "${2##*:}" &
	wait_for 60 listens "${2##*:}" &&
		probes 0 '.[].step, (.[-1] | .device, .src, .sgid // "-", .frames.result)' \
			"address route connect $3" "$2" timeout 60000
	status=$?
	kill $! 2>/dev/null
	wait $!
	return "$status"
}

prints_each_step() {
	local output step='ok +[0-9]+\.[0-9]{3} ms  dev rxe0/1 src 10.1.0.1 sgid ::ffff:10.1.0.1'

	output=$(rdmacm probe 10.1.0.1:7009)
	expect_eq $? 4 && echo "$output" &&
		grep -qE "^address +$step$" <<<"$output" &&
		grep -qE "^route +$step dgid ::ffff:10.1.0.1 mtu 1024$" <<<"$output" &&
		grep -qE '^connect +FAILED .*REJECTED, status 8$' <<<"$output" &&
		expect_eq "$(grep -c '^    Check: ' <<<"$output")" "$(differs 1 0)"
}

takes_a_device() {
	if [[ $(differs option none) == none ]]; then
		rdmacm probe 10.1.0.1 dev rxe0
		expect_eq $? 2
		return
	fi
	probes 0 '.[-1].device' rxe0 10.1.0.1 dev rxe0 || return
	rdmacm probe 10.1.0.1 dev absent
	expect_eq $? 2
}

works_for_any_user() {
	setpriv --reuid 1000 --regid 1000 --clear-groups rdmacm probe 10.3.0.9 2>&1 |
		grep "$(differs 'plain0, which has no RDMA device' 'stock rdma_cm is loaded')"
}

ktap_case "connects on rxe" connects 10.1.0.1 10.1.0.1:7001 "rxe0 10.1.0.1 ::ffff:10.1.0.1 ok"
ktap_case "connects on IPv6" connects fd00:1::1 "[fd00:1::1]:7002" "rxe0 fd00:1::1 fd00:1::1 ok"
ktap_case "connects on siw" connects 10.2.0.1 10.2.0.1:7003 "siw0 10.2.0.1 - unchecked"
ktap_case "ends after the route without a port" probes 0 '.[].step' "address route" fe80::7%rxe0_net
ktap_case "takes a source" probes 0 '.[-1].src' fd00:1::1 fd00:1::9 src fd00:1::1
ktap_case "takes a device" takes_a_device
ktap_case "prints each step" prints_each_step
ktap_case "stops with no route" stops address no_route 198.51.100.1:7000
ktap_case "stops at a plain netdev" stops address no_rdma_device 10.3.0.9:7000
ktap_case "stops at a silent neighbour" stops address neigh_timeout 10.4.0.9:7000 timeout 500
ktap_case "stops at a closed port on rxe" stops connect peer_no_listener 10.1.0.1:7009
ktap_case "stops at a closed port on siw" stops connect peer_no_listener 10.2.0.1:7009
ktap_case "stops at a silent peer on rxe" stops connect peer_timeout 10.1.0.9:7000 timeout 500
ktap_case "stops at a silent peer on siw" stops connect peer_timeout 10.2.0.9:7000 timeout 500
ktap_case "works for any user" works_for_any_user
ktap_done

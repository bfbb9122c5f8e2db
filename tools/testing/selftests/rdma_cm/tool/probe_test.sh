#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# rdmacm probe, which also runs on stock.
#
#	rxe_roce  - roce  (dummy)  10.1.0.1  fd00:1::1  fe80::7
#	siw_iwarp - iwarp (dummy)  10.2.0.1
#	rxe_near  - near  (veth)   10.4.0.1 - far, which has no address
#	            plain (dummy)  10.3.0.1
. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/lib/topology.sh"

defer topo_cleanup
topo_dummy rxe roce 10.1.0.1/24 fd00:1::1/64 fe80::7/64 || exit
topo_dummy siw iwarp 10.2.0.1/24 || exit
topo_veth near far && topo_address near 10.4.0.1/24 && topo_rdma rxe near || exit
ip link add plain up type dummy && defer ip link delete plain && topo_address plain 10.3.0.1/24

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
		probes 0 '.[].step, (.[-1] | .device, .src, .sgid // "-")' \
			"address route connect $3" "$2" timeout 60000
	status=$?
	kill $! 2>/dev/null
	wait $!
	return "$status"
}

prints_each_step() {
	local output step='ok +[0-9]+\.[0-9]{3} ms  dev rxe_roce/1 src 10.1.0.1 sgid ::ffff:10.1.0.1'

	output=$(rdmacm probe 10.1.0.1:7009)
	expect_eq $? 4 && echo "$output" &&
		grep -qE "^address +$step$" <<<"$output" &&
		grep -qE "^route +$step dgid ::ffff:10.1.0.1 mtu 1024$" <<<"$output" &&
		grep -qE '^connect +FAILED .*REJECTED, status 8$' <<<"$output" &&
		expect_eq "$(grep -c '^    Check: ' <<<"$output")" "$(differs 1 0)"
}

takes_a_device() {
	if [[ $(differs option none) == none ]]; then
		rdmacm probe 10.1.0.1 dev rxe_roce
		expect_eq $? 2
		return
	fi
	probes 0 '.[-1].device' rxe_roce 10.1.0.1 dev rxe_roce || return
	rdmacm probe 10.1.0.1 dev absent
	expect_eq $? 2
}

works_for_any_user() {
	setpriv --reuid 1000 --regid 1000 --clear-groups rdmacm probe 10.3.0.9 2>&1 |
		grep "$(differs 'plain, which has no RDMA device' 'stock rdma_cm is loaded')"
}

ktap_case "connects on rxe" connects 10.1.0.1 10.1.0.1:7001 "rxe_roce 10.1.0.1 ::ffff:10.1.0.1"
ktap_case "connects on IPv6" connects fd00:1::1 "[fd00:1::1]:7002" "rxe_roce fd00:1::1 fd00:1::1"
ktap_case "connects on siw" connects 10.2.0.1 10.2.0.1:7003 "siw_iwarp 10.2.0.1 -"
ktap_case "ends after the route without a port" probes 0 '.[].step' "address route" fe80::7%roce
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

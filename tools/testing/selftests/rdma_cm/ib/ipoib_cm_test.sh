#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# IPoIB in connected mode, which uses ib_cm directly. Each direction has a connection
# of its own, and a ping that is too large for a datagram needs both.
#
#	ib0 10.8.0.1 -- ibsim0/1 --- ibsim1/1 -- ib2 10.8.0.2 (namespace "far")

. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/ib/connected.sh"

large_ping() { ping -q -M "do" -s 8000 -c "${1:-1}" -A -w "$DEADLINE" 10.8.0.2; }
has_carrier() { [[ $(ip "${@:2}" -brief link show "$1") == *" UP "* ]]; }

# bring_up NETDEV HOST [-n NAMESPACE]
bring_up() {
	ip "${@:3}" -batch - <<-END && wait_for "$DEADLINE" has_carrier "$1" "${@:3}"
		link set $1 type ipoib mode connected
		link set $1 addrgenmode none up
		address replace 10.8.0.$2/24 dev $1
	END
}

both_have_qps() { has_qps ibsim0 "$1" && has_qps ibsim1 "$1"; }

# Neither end knows the other afterwards.
disconnect() {
	ip link set ib0 down && ip -n far link set ib2 down && wait_for "$DEADLINE" both_have_qps 0
}

connect() {
	disconnect && bring_up ib0 1 && bring_up ib2 2 -n far && start_counting &&
		large_ping && shook_hands ibsim0 ibsim1 && shook_hands ibsim1 ibsim0 && both_have_qps 2
}

# More than a receive queue holds.
carries_large_pings() { connect && large_ping 300 && both_have_qps 2; }

# Only the DREQs can tell the far end, which sends nothing.
link_down_disconnects() {
	connect && ip link set ib0 down && wait_for "$DEADLINE" both_have_qps 0
}

removal_disconnects() {
	local flood

	connect || return
	ping -q -s 8000 -i 0.01 -w "$DEADLINE" 10.8.0.2 &
	flood=$!
	large_ping 3
	ibsim_set ibsim0/present 0
	kill "$flood"
	wait "$flood"
	wait_for "$DEADLINE" has_qps ibsim1 0 && ibsim_set ibsim0/present 1 && connect
}

# The send fails, and its connection ends while no DREQ can get through.
recovers_from_a_dead_link() {
	local status

	connect || return
	ibsim_set ibsim1/port1/blackhole 1
	! ping -q -s 8000 -c 1 -W 1 10.8.0.2 && wait_for "$DEADLINE" has_qps ibsim0 1
	status=$?
	ibsim_set ibsim1/port1/blackhole 0
	((!status)) && large_ping
}

defer topo_cleanup
make_devices ibsim || exit
need_modules ib_ipoib
[[ -e /sys/class/net/ib0/mode ]] || ktap_skip_all "this kernel's IPoIB has no connected mode"
ip netns add far || exit
defer ip netns delete far
ip link set ib2 netns far || exit

ktap_case "connections carry large pings" carries_large_pings
ktap_case "a link that goes down disconnects" link_down_disconnects
ktap_case "a dead link is survived" recovers_from_a_dead_link
ktap_case "the device is removed under traffic" removal_disconnects
ktap_done

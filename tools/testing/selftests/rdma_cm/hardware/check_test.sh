#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# check.sh on devices that it did not make; lab-fabric has the topology. Without
# LONG=1, it gets a few cases that it can run and a few that would change the machine.
#
# lab: peer alone sample=siw full

. "$SELFTESTS/lib/ktap.sh"

REPORT=/tmp/report
CASES=(-t ipv4 -t tos_and_ack_timeout_do_no_harm -t values -t service_level_on_a_vlan
	-t configfs_directory_outlives_its_device)
SAMPLE=(-p with_peer -p ucma/option_test "${CASES[@]}")
SETTINGS=(/proc/sys/net/{rdma_*,ipv4/ip_local_port_range,ipv6/bindv6only})
[[ -z $LONG ]] || CASES=() SAMPLE=() SETTINGS=(/proc/sys/net)

# Each device or module that comes or goes is a uevent, so even a passing one shows.
machine() {
	echo /sys/class/{infiniband,net}/* /sys/module/* /run/netns/* /sys/kernel/config/*/* \
		"$(</sys/kernel/uevent_seqnum)"
	grep -rs --exclude=nf_conntrack_count '' "${SETTINGS[@]}"
	ip -batch - <<<$'address\nroute show table all\nrule'
}

reports() {
	local text pattern

	text=$(<"$REPORT")
	for pattern; do
		[[ $text == *$pattern* ]] || ! echo "$text"$'\n'"the report lacks: $pattern" || return
	done
}

# leaves_no_trace STATUS ARGUMENT...
leaves_no_trace() {
	local before after status output

	before=$(machine)
	output=$(env -i PATH=/usr/bin ./check.sh -o "$REPORT" "${@:2}")
	status=$?
	after=$(machine)
	echo "# ${output//$'\n'/$'\n'# }"
	[[ -z $LONG ]] || cp "$REPORT" "$OUT/report.$ktap_count"
	[[ $before == "$after" ]] || diff <(echo "$before") <(echo "$after") || return
	expect_eq "$status" "$1" || ! grep -v '^ok' "$REPORT"
}

# passes TYPE DRIVER TRANSPORT ADDRESS PEER-ADDRESS [A-CASE-THAT-RUNS]
passes() {
	local other status

	peer ./check.sh -o "$REPORT" "${SAMPLE[@]:0:2}" "${CASES[@]}" "$5" "$4" >/tmp/peer &
	other=$!
	leaves_no_trace 0 "${SAMPLE[@]}" "$4" "$5"
	status=$?
	wait "$other" || ! cat /tmp/peer || ! peer cat "$REPORT" || return
	((!status)) && [[ $(</tmp/peer) == *"0 failed"*"CM $PEER_CM"* ]] &&
		reports "CM: $CM" "Engine: $ENGINE" \
			"Device: ${1}0 port 1, $3" "Driver: $2" "$(</proc/version)" \
			fw_ver "run as user 65534" \
			"each.${1}_client.ipv[46]"$'\n' "each.${1}_server.ipv[46]"$'\n' \
			"configfs.values # SKIP it would change" \
			"existing.${6:-tos_and_ack_timeout_do_no_harm}"$'\n' \
			"its_device # SKIP it would add a device" "-- during the check"
}

# refuses MESSAGE ARGUMENT...
refuses() {
	local output

	output=$(./check.sh -o /tmp/none "${@:2}" 2>&1 >/dev/null)
	expect_eq $? 2 && [[ $output == "check.sh: "*"$1"* && ! -e /tmp/none ]] && return
	echo "${*:2}: $output"
	return 1
}

refuses_bad_input() {
	refuses "RDMA address" && refuses "not an IP address" 10.1.0.1/24 &&
		refuses "eth0, which has no RDMA device" 192.0.2.1
}

refuses_other_bad_input() {
	refuses "unknown option -x" -x && refuses "-w needs a value" -w &&
		refuses "takes seconds" -w soon "$RXE_ADDR" && refuses "one of" -p rm "$RXE_ADDR" &&
		refuses "needs a peer" -p with_peer "$RXE_ADDR" && refuses loopback 127.0.0.1 &&
		refuses "not an address of this machine" "$PEER_RXE_ADDR" &&
		refuses "both be IPv4" "$RXE_ADDR" "$PEER_RXE_ADDR6" &&
		refuses "is this machine's" "$RXE_ADDR" "$RXE_ADDR" &&
		refuses "unreachable" "$RXE_ADDR" 10.77.0.1 &&
		refuses "cannot write the report" -o /absent/report "$RXE_ADDR" &&
		refuses "no case is named" -o "$REPORT" -p ucma/abi_test -t absent "$RXE_ADDR"
}

reports_an_absent_peer() {
	leaves_no_trace 1 -p with_peer -w 1 "$RXE_ADDR" "$PEER_RXE_ADDR" &&
		reports "FAILED with_peer*run there: check.sh $PEER_RXE_ADDR $RXE_ADDR"
}

# Its listener cannot have the port.
reports_a_failed_case() {
	local holder status

	socat "TCP-LISTEN:7000,bind=$SIW_ADDR" /dev/null &
	holder=$!
	wait_for 30 grep -q ':1B58 00000000:0000 0A' /proc/net/tcp &&
		leaves_no_trace 1 -p addr/bind_test -t listen_ends_reuse "$SIW_ADDR" &&
		reports "not ok 1" "FAILED addr/bind_test: each.existing.listen_ends_reuse"
	status=$?
	kill "$holder"
	return "$status"
}

passes_on_infiniband() {
	leaves_no_trace 0 "$IB_ADDR" && reports "port 1, InfiniBand" "existing.private_data"$'\n'
}

passes_without_ipv4() {
	ip -4 address flush dev rxe0_net &&
		passes rxe rdma_rxe RoCE "$RXE_ADDR6" "$PEER_RXE_ADDR6" data_moves
}

fabrics=rxe,siw${LONG:+,ib}
peer lab-fabric "$fabrics" >/dev/null &
addresses=$(lab-fabric "$fabrics") && wait $! || exit
# shellcheck disable=SC2086,SC2163
export $addresses

ktap_case "passes on rxe, with a peer" passes rxe rdma_rxe RoCE "$RXE_ADDR" "$PEER_RXE_ADDR"
ktap_case "passes on siw, with a peer" passes siw siw iWARP "$SIW_ADDR" "$PEER_SIW_ADDR"
ktap_case "refuses bad input" refuses_bad_input
if [[ $LONG ]]; then
	ktap_case "refuses other bad input" refuses_other_bad_input
	ktap_case "reports an absent peer" reports_an_absent_peer
	ktap_case "reports a failed case" reports_a_failed_case
	ktap_case "passes on InfiniBand" passes_on_infiniband
	ktap_case "passes without IPv4" passes_without_ipv4
fi
ktap_done

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The topo program: what it prints, and that it leaves nothing after an error.
# lab: sample
. "$SELFTESTS/lib/ktap.sh"

machine() { echo /sys/class/{infiniband,net}/* /sys/module/ibsi[m]; }

# fails STATUS MESSAGE ARGUMENT...
fails() {
	local before output

	before=$(machine)
	output=$(topo "${@:3}" 2>&1)
	expect_eq $? "$1" && echo "$output" && [[ $output == *"$2"* ]] &&
		expect_eq "$(machine)" "$before"
}

# comes_and_goes "LINE..." "OPTION..." FABRIC...
comes_and_goes() {
	local before output line

	before=$(machine)
	# shellcheck disable=SC2086
	output=$(topo up $2 "${@:3}") || return
	topo down "${@:3}" && expect_eq "$(machine)" "$before" || return
	for line in $1; do
		[[ $'\n'$output$'\n' == *$'\n'$line$'\n'* ]] || expect_eq "$output" "$line" || return
	done
}

topo veth wire 4 || exit
defer topo del wire

ktap_case "rxe and siw" comes_and_goes "RXE_ADDR=10.1.0.1 SIW_ADDR6=fd00:2::1 SIW_DEVICE=siw0" "" \
	rxe siw
ktap_case "on a link" comes_and_goes "RXE_ADDR=10.1.0.2 PEER_RXE_ADDR=10.1.0.1" "-l wire -n 2" rxe
ktap_case "an unknown fabric" fails 2 "unknown fabric 'omni'" up rxe omni
ktap_case "a bad number" fails 2 "from 1 to 255" veth other 256
ktap_case "a missing netdev" fails 1 "No such device" add rxe7 rxe absent
MODULES=/absent ktap_case "a step that fails late" fails 1 /absent/ibsim.ko up rxe ib
ktap_done

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# rdmacm's command line, completion and installation. It needs no device.
# lab: short reloads
. "$SELFTESTS/lib/ktap.sh"

SOURCE=$SELFTESTS/../../../rdma
HEADER=$SELFTESTS/../../../../include/uapi/rdma/rdma_cm_netlink.h

# gives STATUS MESSAGE ARGUMENT...: an error goes to stderr alone.
gives() {
	rdmacm "${@:3}" >/tmp/cli.out 2>/tmp/cli.err
	expect_eq $? "$1" || return
	cat /tmp/cli.out /tmp/cli.err
	if (($1)); then
		[[ ! -s /tmp/cli.out ]] && grep -qF -- "$2" /tmp/cli.err
	else
		[[ ! -s /tmp/cli.err ]] && grep -qF -- "$2" /tmp/cli.out
	fi
}

gives_help() {
	gives 0 "probe HOST" --help && gives 0 "probe HOST" help && gives 0 "last N" why help &&
		gives 0 "last N" why -h && gives 0 "netlink version" -V && gives 1 Usage
}

refuses_bad_input() {
	local message arguments
	while IFS='|' read -r message arguments; do
		read -ra arguments <<<"$arguments"
		gives 1 "$message" "${arguments[@]}" || return
	done <<-END
		unknown command "frob"|frob
		rdmacm help|--frob ids
		unknown keyword "last"|ids last 1
		"state" needs a value|ids state
		the states are|ids state up
		given twice|ids port 1 port 2
		from 1 to 65535|ids port 65536
		must be a number|why last 0
		must be a number|why pid 1x
		not an IP address|monitor dst 10.1
		not an IP address|ids src /24
		from 0 to 32|ids src 10.1.0.0/33
		from 0 to 128|closed dst fd00::/
		is not a time|why since 10
		is not a time|why since 1m5
		is not a time|closed since 2025-02-30
		is not a time|why since 24:00
		is not a time|why since 2025-01-31T03:15x
		given twice|why follow follow
		needs "follow"|why count 1
		unknown keyword "follow"|closed follow
		use one of: dst|peers dev rxe0
		no arguments|metrics all
		prints no JSON|-j metrics
		needs a filter|kill
		unknown keyword "last"|kill last 1
		unknown reason|explain luck
		no arguments|stats all
		needs HOST|probe
		from 1 to 65535|probe 10.1.0.1:
		cannot use|probe fe80::1%absent
		must be a number|probe 10.1.0.1 timeout 0
		cannot name a device|probe 10.1.0.1 dev $(printf %064d 0)
		"\\x1b[2J"|$(printf '\033[2J')
	END
}

refuses_absent_devices() {
	local command

	[[ $CM == ours ]] || { skip "filters need our rdma_cm"; return; }
	for command in ids why closed monitor kill; do
		gives 1 'no RDMA device "absent"' "$command" dev absent || return
	done
	gives 1 'no netdev "absent"' why follow netdev absent &&
		gives 1 'no netdev "lo:1"' ids netdev lo:1 && gives 0 Backlog ids netdev lo
}

reports_a_full_disk() {
	rdmacm explain >/dev/full
	expect_eq $? 2
}

says_which_cm_is_loaded() {
	local command status stock="stock rdma_cm is loaded"

	status=$(differs 0 3)
	gives "$status" "$(differs Backlog "$stock")" i &&
		gives "$status" "$(differs '"counters": {' "$stock")" -json -p stats || return
	((status)) || return 0
	for command in why monitor closed peers metrics; do
		gives 3 "$stock" "$command" || return
	done
}

shows_engine() {
	gives 0 "Engine (ib_cm): $1" stats && expect_eq "$(rdmacm -j stats | jq -r .engine)" "$1"
}

says_which_engine_runs() {
	local other status

	[[ $CM == ours ]] || { skip "stats needs our rdma_cm"; return; }
	shows_engine "$ENGINE" || return
	expect_eq "$(unshare --mount sh -c 'mount -t tmpfs none /sys && rdmacm -j stats' |
		jq -c keys)" '["counters","failures","latency","latency_sum_ns"]' || return
	# A grafted tree has one engine.
	[[ $CM_FORM == apart ]] || return 0
	other=$(engine_differs stock ours)
	lab-cm ours "$other" && shows_engine "$other"
	status=$?
	lab-cm "$CM" && return "$status"
}

says_that_no_cm_is_loaded() {
	local status

	lab-cm none || return
	gives 3 "no RDMA connection manager" ids
	status=$?
	lab-cm "$CM" && return "$status"
}

explains_each_reason_of_the_header() {
	rdmacm -j explain >/tmp/cli.json &&
		expect_eq "$(jq -r '.[] | select(.text + .check | test("[][{}|]") | not) |
				    select(.text != "" and .check != "") | .reason' /tmp/cli.json)" \
			"$(sed -n '/_NONE/d; s/^\tRDMA_CM_R_\([A-Z0-9_]*\),.*/\L\1/p' "$HEADER")"
}

# completes WANTED WORD...
completes() {
	COMP_WORDS=(rdmacm "${@:2}") COMP_CWORD=$(($# - 1))
	_rdmacm
	expect_eq "${COMPREPLY[*]}" "$1"
}

completes_in_bash() {
	# shellcheck source=tools/rdma/rdmacm.bash
	. "$SOURCE/rdmacm.bash"
	completes "monitor metrics" -j m && completes --json --j && completes last why l &&
		completes "route_query route_resolved" ids state ro && completes lo ids netdev l &&
		completes no_route explain no_ro && completes "" ids port "" &&
		completes timeout probe host t && completes follow why f && completes since clo si &&
		completes dst peers "" && completes established kill state "" &&
		completes --details --d && completes flush rule f &&
		completes keepalive rule add port 1 set k && completes "on off" rule add set persist ""
}

installs_and_uninstalls() {
	local make=(make -s -C "$SOURCE" -o /tmp/built/rdmacm O=/tmp/built DESTDIR=/tmp/dest PREFIX=/usr)

	install -D "$(command -v rdmacm)" /tmp/built/rdmacm && "${make[@]}" install &&
		/tmp/dest/usr/bin/rdmacm -V && test -s /tmp/dest/usr/share/man/man8/rdmacm.8 &&
		test -s /tmp/dest/usr/share/bash-completion/completions/rdmacm &&
		"${make[@]}" uninstall && expect_eq "$(find /tmp/dest -type f)" ""
}

ktap_case "gives help" gives_help
ktap_case "refuses bad input" refuses_bad_input
ktap_case "refuses absent devices" refuses_absent_devices
ktap_case "reports a full disk" reports_a_full_disk
ktap_case "says which CM is loaded" says_which_cm_is_loaded
ktap_case "says which engine runs" says_which_engine_runs
ktap_case "says that no CM is loaded" says_that_no_cm_is_loaded
ktap_case "explains each reason of the header" explains_each_reason_of_the_header
ktap_case "completes in bash" completes_in_bash
ktap_case "installs and uninstalls" installs_and_uninstalls
ktap_done

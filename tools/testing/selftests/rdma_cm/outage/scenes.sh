# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The rows of outage_test.sh that take several steps. SIDE is "host" or "target".

# refused SIDE FAULT...: the fault is there before the host connects.
refused() { "$@" && host cannot_connect; }

# unanswered SIDE FAULT...: the same, where the connect has to time out.
unanswered() { host impatient && refused "$@"; }

# broken SIDE FAULT...: the fault hits an idle connection.
broken() { host connect && "$@"; }

# then_impatient SIDE FAULT...: the same, where the reconnects have to time out.
then_impatient() { host connect && host impatient && "$@"; }

# watched SIDE FAULT...: the same with keepalive at both ends, so the host must notice.
watched() {
	host keepalive && target with_setting keepalive && host connect && host impatient &&
		"$@" && host notices
}

# busy SIDE FAULT...: the fault hits a host that is writing.
busy() { host connect && host start_writing && host impatient && "$@" && host notices; }

# survived SIDE FAULT...: the host must reconnect by itself, with no I/O failed and the data intact.
survived() {
	host connect && host start_writing && host nvme_pause_on_siw "$FABRIC" && "$@" &&
		host nvme_await_rounds && host nvme_finish_writing &&
		expect_eq "$(target checksum "$NVME_FILE")" "$(host checksum /tmp/last-written)"
}

listens_elsewhere() {
	target ip address add "$SPARE/24" dev "$LINK" && refused target listen_on "$SPARE"
}

listens_too_early() { ! target listen_on "$SPARE" && host cannot_connect; }

# Without a route the target would not answer ARP either, so the host learns its MAC first.
no_route_back() { host ping -qc 1 "$OTHER" && unanswered target route_removed; }

# mentions SIDE REASON WORD...: in the explanation of that failure.
mentions() {
	local word text

	text=$($1 rdmacm why reason "$2" last 1) || return
	for word in "${@:3}"; do
		grep -qw "$word" <<<"$text" || ! echo "the $1's $2 does not mention $word" || return
	done
}

# The connection is made, but the first 4 KiB that the host asks for never come.
mtu_accepted() {
	host jumbo_frames && target usual_frames && host admin_timeout 5 && host cannot_connect &&
		mentions target mtu_mismatch 4096 1024
}

mtu_refused() {
	host jumbo_frames && target usual_frames && target set_cm strict_mtu 1 && host connect &&
		host moves_data && mentions target mtu_mismatch 4096 1024
}

mtu_harmless() { target jumbo_frames && host usual_frames && host connect && host moves_data; }

short_flap() {
	host keepalive 20000 && target with_setting keepalive 20000 && broken "$1" cable_pulled &&
		sleep 1 && $1 cable_back && host moves_data
}

killed_by_name() { survived "$1" killed && mentions "$1" killed rdmacm; }

# nvmet ends a controller whose own keep-alive commands stop coming.
nvme_keep_alive_expires() {
	target with_setting impatient && host connect --keep-alive-tmo=5 && host impatient &&
		target drop input && host notices
}

target_replaced() { target replaced && target listen_on "$OTHER"; }

# Stock takes half a minute or more to give up the old MAC.
address_moves() {
	host ping -qc 1 "$OTHER" && target_replaced && host set_cm connect_timeout_ms 15000 &&
		{ host connect || host connect; } && host moves_data
}

address_moves_under_host() {
	host keepalive && host connect && target_replaced && host notices && host is_live &&
		host moves_data
}

# Only the second guest can crash. It stays off the network until reach_peer.
target_crashes() {
	local status

	host keepalive && host connect && host impatient && peer-crash && host notices &&
		wait_for "$DEADLINE" host has_said "$NO_ANSWER"
	status=$?
	reach_peer && target set_up && return $status
}

# The keepalive time is longer than a boot on a busy machine.
target_reboots() {
	host keepalive 300000 && host connect && peer-crash && reach_peer && target set_up_target &&
		wait_for "$DEADLINE" host has_said peer_restarted && host is_live && host moves_data
}

# The new QPs get the numbers that the target still knows.
host_reboots() {
	host connect && peer-crash && reach_peer && host set_up && host connect && host moves_data
}

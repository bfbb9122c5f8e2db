# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Running steps on either guest. A new process is slow in an emulator, and each call of
# "peer" makes a dozen, so one shell on the second guest serves the whole test.

IN_CONTROL=(nsenter --net=/run/netns/control)

# start_helper TO FROM COMMAND...: sets those two variables to descriptors of its input and output.
start_helper() {
	local fifo=/tmp/outage.$1 to from

	rm -f "$fifo".{in,out} && mkfifo "$fifo".{in,out} || return
	"${@:3}" <"$fifo.in" >"$fifo.out" &
	defer stop_helper $!
	exec {to}>"$fifo.in" {from}<"$fifo.out"
	declare -g "$1=$to" "$2=$from"
}

stop_helper() { kill "$1" 2>/dev/null || true; }

# On the second guest: answers each command with its output, a NUL and its status.
serve_steps() {
	local command

	while IFS= read -r -d '' command; do
		eval "$command" </dev/null 2>&1
		printf '\0%d\n' $?
	done
}

# Also after a crash, since that shell has gone with it.
reach_peer() {
	local shell='. ../lib/ktap.sh >/dev/null; . ./steps.sh; . ./guests.sh; serve_steps'

	peer-wait && peer "echo ${shell@Q} >/tmp/outage.serve; ${IN_CONTROL[*]} socat \
		TCP-LISTEN:8,reuseaddr,nodelay EXEC:'nsenter -t 1 -n bash /tmp/outage.serve' &" &&
		start_helper TO_PEER FROM_PEER "${IN_CONTROL[@]}" socat - \
			TCP:198.51.100.2:8,nodelay,retry=300,interval=0.2
}

send_step() { printf 'use_fabric %s; %s\0' "$FABRIC" "${*@Q}" >&"$TO_PEER"; }

await_step() {
	local output status

	IFS= read -r -d '' -u "$FROM_PEER" output && read -r -u "$FROM_PEER" status || status=255
	printf %s "$output"
	return "$status"
}

# Each runs a program, or a function of steps.sh. HOST_IS is "here" or "there".
here() { "$@"; }
there() { send_step "$@" && await_step; }
host() { $HOST_IS "$@"; }
target() { if [[ $HOST_IS == here ]]; then there "$@"; else here "$@"; fi; }

# at_once HOST_STEP TARGET_STEP
at_once() {
	local status

	[[ $HOST_IS == here ]] || set -- "$2" "$1"
	send_step "$2" || return
	$1
	status=$?
	await_step && return $status
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Running a server and its client, for shell tests. Needs ktap.sh.

DEADLINE=120

# A port that this test has not used: the last one may still be closing.
next_port() { PORT=$((${PORT:-$((10000 + $$ % 200 * 100))} + 1)); }

tcp_listens() { [[ $(ss -Hltn "sport = $1") ]]; }

# An id shows as listening before siw has made its socket.
cm_listens() {
	local ids

	ids=$(rdma resource show cm_id state LISTEN src-port "$1")
	[[ $ids ]] && { [[ $ids != *"link siw"* ]] || tcp_listens "$1"; }
}

# serve READY COMMAND: start a server, and wait until the command READY passes.
# Both are split into words. Sets SERVER.
serve() {
	# shellcheck disable=SC2086
	timeout -k 5 $DEADLINE $2 &
	SERVER=$!
	# shellcheck disable=SC2086
	wait_for $DEADLINE $1 || ! stop_server
}

stop_server() {
	kill "$SERVER"
	wait "$SERVER"
	return 0
}

# pair READY SERVER CLIENT: both commands must succeed.
pair() {
	serve "$1" "$2" || return
	# shellcheck disable=SC2086
	if ! timeout $DEADLINE $3; then
		echo "failed: $3"
		stop_server
		return 1
	fi
	wait "$SERVER" || ! echo "failed with status $?: $2"
}

# Newer cmtime ends with a round on made-up QP numbers, which must differ between
# its ends. It also takes the TCP port of its listener, which siw needs.
cmtime_is_new() { [[ $(cmtime -h 2>&1) == *base_qpn* ]]; }

# rping_to ADDRESS [OPTION...]: both ends in this guest, comparing the data.
rping_to() {
	local options

	next_port
	options="-a $1 -p $PORT -C 10 -S 4096 -V ${*:2}"
	pair "cm_listens $PORT" "rping -s $options" "rping -c $options"
}

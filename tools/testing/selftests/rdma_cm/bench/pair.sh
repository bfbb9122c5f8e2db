# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For guest.sh: the workloads between two guests, on the real clock.
#
#	this guest: the server                   the peer: the client
#	rxe - eth0 192.0.2.1 =================== eth0 192.0.2.2, 192.0.2.77 - rxe
#
# Both run $CM, unless the workload's name ends in -stock-server or -stock-client.

both() { eval "$*" && peer "$*"; }

# On the input hook: a drop on output puts rxe's QP1 into the error state for good.
start_loss() {
	both "nft 'table inet loss { chain input { type filter hook input priority 0;
		udp dport 4791 numgen random mod 100 < 2 drop; }; }'"
}

# converse SERVER-COUNT WORKLOAD COUNT [TALLY-OPTION]: figures of both ends are added up.
converse() {
	local server
	bench/tally.sh "${@:4}" cm_bench server "$1" >/tmp/server &
	server=$!
	peer "bench/tally.sh ${*:4} cm_bench $2 $3" >/tmp/client || { cat /tmp/client >&2; exit 1; }
	wait $server
	add_up /tmp/{server,client}
}

prepare() {
	both topo add rxe_eth0 rxe eth0
	peer ip address add 192.0.2.77/24 dev eth0
}

measure() {
	local server=$CM client=$CM
	case $1 in
	*-stock-*) [[ $CM == ours ]] || return 0 ;;&
	*-stock-server) server=stock ;;
	*-stock-client) client=stock ;;
	esac
	# Loaded afresh, so that no workload finds what an earlier one has left or learnt.
	peer "$(declare -f load); OUR_ENGINE=$OUR_ENGINE load $client" &
	load "$server"
	wait $!

	case $1 in
	clean)
		converse 1000 steady 1000 --handles
		;;
	loss*)
		start_loss
		converse 500 steady 500
		both nft delete table inet loss
		;;
	burst*)
		converse 5000 burst 5000
		;;
	behind)
		ip route add 192.0.2.77 via 192.0.2.99
		converse 3 behind 10
		ip route delete 192.0.2.77
		;;
	esac >/tmp/figures
}

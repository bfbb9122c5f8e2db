#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# librdmacm's own programs, unmodified. The topology is in topo.h.
# lab: smp
# shellcheck source=tools/testing/selftests/rdma_cm/lib/ktap.sh
. "$SELFTESTS/lib/ktap.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/clients/common.sh
. "$SELFTESTS/clients/common.sh"

# run_pair PROGRAM ADDRESS [OPTION...]: for those that serve on -b and dial -s.
run_pair() {
	pair "cm_listens $PORT" "$1 -b $2 -p $PORT ${*:3}" "$1 -s $2 -p $PORT ${*:3}"
}

# Either end can disconnect before rxe has acknowledged the other's last message, which
# is then sent again without end; see known-limits.rst.
run_rdma_client() {
	local env="env LD_PRELOAD=$SELFTESTS/clients/both_done.so BOTH_DONE=/tmp/both-done"

	: >/tmp/both-done
	pair "cm_listens $PORT" "$env rdma_server -p $PORT" "$env rdma_client -s $1 -p $PORT"
}

# Its port is fixed.
run_udaddy() {
	pair "cm_listens 7174" "udaddy -b $1 -c 2" "udaddy -s $1 -c 2"
}

run_new_cmtime() {
	[[ $1 != "${IP4[siw]}" ]] || { skip "on stock too, its TCP port keeps siw out"; return; }
	pair "tcp_listens $PORT" "cmtime -b $1 -p $PORT -c 20 -q 1000" \
		"cmtime -s $1 -p $PORT -c 20 -q 2000"
}

# The server never exits, and the client prints failures without failing. The
# server's threads must not preempt each other, or one takes from an empty list. The
# client ends by closing the channel that its other thread reads.
run_cmtime() {
	local output

	! cmtime_is_new || { run_new_cmtime "$1"; return; }
	serve "cm_listens $PORT" "chrt --fifo 1 taskset -c 0 cmtime -b $1 -p $PORT" || return
	output=$(timeout "$DEADLINE" cmtime -s "$1" -p "$PORT" -c 20 2>&1) || output+=" failure"
	stop_server
	echo "$output"
	output=$(grep -v "rdma_get_cm_event.*: Bad file descriptor$" <<<"$output")
	[[ $output == *destroy* && $output != *failure* && $output != *error* ]]
}

has_joined() { grep -q '^receiving data' /tmp/mckey; }

# The receiver ends only once it has ten messages, which a veth pair carries. The
# sender destroys its QP without waiting for its sends, so rxe's workers get its CPU,
# where it yields to them.
run_mckey() {
	local workers=/sys/devices/virtual/workqueue/cpumask cpus status

	topo_made+=(left)
	ip -batch - <<-END || return
		link add left up type veth peer name right
		link set right up
		address add 10.3.0.1/24 dev left
		address add 10.3.0.2/24 dev right
	END
	add_device rxe_left rxe left && add_device rxe_right rxe right &&
		sysctl -qw net.ipv4.conf.{left,right}.accept_local=1 &&
		cpus=$(<"$workers") && put 1 "$workers" || return
	pair has_joined "taskset -c 1 stdbuf -oL mckey -m 239.1.2.3 -b 10.3.0.2" \
		"chrt --idle 0 taskset -c 0 mckey -m 239.1.2.3 -b 10.3.0.1 -s -C 2000" >/tmp/mckey
	status=$?
	put "$cpus" "$workers" || status=1
	cat /tmp/mckey
	return "$status"
}

check() {
	next_port
	ktap_case "$@"
}

defer topo_cleanup
make_devices rxe siw || exit 1

for type in rxe siw; do
	check "rping on $type" rping_to "${IP4[$type]}"
	check "rping on $type over IPv6" rping_to "${IP6[$type]}"
	check "ucmatose on $type" replies_first 4 run_pair ucmatose "${IP4[$type]}" -c 4
	check "rdma_client on $type" run_rdma_client "${IP4[$type]}"
	check "cmtime on $type" run_cmtime "${IP4[$type]}"
	check "rstream on $type" \
		replies_first 1 run_pair rstream "${IP4[$type]}" -S 4096 -C 20 -I 2 -T verify
done
check "rping on rxe with its own QP" rping_to "${IP4[rxe]}" -q
check "ucmatose on rxe, migrating its ids" run_pair ucmatose "${IP4[rxe]}" -c 4 -m
check "udaddy on rxe" run_udaddy "${IP4[rxe]}"
check "mckey on rxe" run_mckey
ktap_done

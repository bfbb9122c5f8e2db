#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every example in tools/rdma/examples, used as the porting guide does. The
# topology is in topo.h.
# lab: short
# shellcheck source=tools/testing/selftests/rdma_cm/lib/ktap.sh
. "$SELFTESTS/lib/ktap.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/clients/common.sh
. "$SELFTESTS/clients/common.sh"

LONGEST=$(printf '%04096d' 7)
PRELOAD="env LD_PRELOAD=$(echo /usr/lib/*/rsocket/librspreload.so)"

is_listening() { grep -q listening /tmp/server; }

# with_server "PROGRAM" HOST COMMAND...
with_server() {
	local status

	next_port
	: >/tmp/server
	serve is_listening "$1 server $2 $PORT" >>/tmp/server || return
	"${@:3}"
	status=$?
	# One that has gone did not survive its client.
	kill -0 "$SERVER" || status=1
	stop_server
	return "$status"
}

# says "PROGRAM" HOST MESSAGE...
says() {
	# shellcheck disable=SC2086
	expect_eq "$(timeout $DEADLINE $1 client "$2" "$PORT" "${@:3}")" "$(printf '%s\n' "${@:3}")"
}

two_clients() { says "$1" "$2" one "two words" && says "$1" "$2" "$LONGEST"; }
echoes() { with_server "$1" "$2" two_clients "$1" "$2"; }

# An rsockets server grants credits as soon as it has accepted.
over_rsockets() {
	cm_listens "$PORT" && replies_first 1 says "$PRELOAD echo_socket" "$1" one "two words" &&
		replies_first 1 says "$PRELOAD echo_socket" "$1" "$LONGEST"
}

# refuses TEXT COMMAND...: the command fails with that in its message.
refuses() {
	local output

	! output=$("${@:2}" 2>&1) || return
	echo "$output"
	[[ $output == *"$1"* ]]
}

# by_gid HOST
by_gid() {
	if [[ $(differs works fails) == works ]]; then
		echoes echo_rdma "$1"
	else
		refuses "No such device" echo_rdma server "$1" 7471
	fi
}

kernel_client() {
	local reply

	insmod "$MODULES/echo_kclient.ko" host="$1" port="$PORT" message=from-the-kernel || return
	reply=$(</sys/module/echo_kclient/parameters/reply)
	rmmod echo_kclient && expect_eq "$reply" from-the-kernel
}

bad_input() {
	refuses usage echo_socket && refuses usage echo_rdma client &&
		refuses "a GUID looks like" echo_rdma client guid:xyz 7471 hello &&
		refuses "connect to" echo_rdma client "${IP4[rxe]}" 7471 hello &&
		refuses "Invalid param" insmod "$MODULES/echo_kclient.ko" host=nowhere &&
		refuses "refused" insmod "$MODULES/echo_kclient.ko" host="${IP4[rxe]}"
}

defer topo_cleanup
make_devices rxe siw || exit 1
first_gid=$(<"/sys/class/infiniband/${DEVICE[rxe]}/ports/1/gids/0")

ktap_case "echo_socket over TCP" echoes echo_socket 127.0.0.1
for type in rxe siw; do
	ip=${IP4[$type]}
	ktap_case "echo_rdma on $type" echoes echo_rdma "$ip"
	ktap_case "echo_rdma on $type over IPv6" echoes echo_rdma "${IP6[$type]}"
	ktap_case "echo_socket over rsockets on $type" \
		with_server "$PRELOAD echo_socket" "$ip" over_rsockets "$ip"
	ktap_case "the kernel client on $type" with_server echo_rdma "$ip" kernel_client "$ip"
done
ktap_case "echo_rdma by GID" by_gid "gid:::ffff:${IP4[rxe]}"
ktap_case "echo_rdma by port GUID" by_gid "guid:0x$(cut -d: -f5- <<<"$first_gid" | tr -d :)"
ktap_case "bad input and a closed port give messages" bad_input
ktap_done

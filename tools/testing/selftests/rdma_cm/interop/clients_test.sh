#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# NVMe-oF and rping between this guest and a stock peer, in both roles.
#
#	TYPE0 - eth0 192.0.2.1 = 192.0.2.2 eth0 - TYPE0 (the peer)
#
# lab: peer timeout=900 reloads full
# shellcheck source=tools/testing/selftests/rdma_cm/lib/ktap.sh
. "$SELFTESTS/lib/ktap.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/interop/clients.sh
. "$SELFTESTS/interop/clients.sh"

declare -A ADDRESS=([here]=192.0.2.1 [there]=192.0.2.2)

# Each runs a function of clients.sh, on this guest or on the peer.
here() { "$@"; }
there() { peer ". ../lib/ktap.sh >/dev/null; . ./clients.sh; ${*@Q}"; }

# ping_pong SERVER CLIENT
ping_pong() {
	local options server

	next_port
	options=(-a "${ADDRESS[$1]}" -p "$PORT" -C 10 -S 4096 -V)
	$1 timeout "$DEADLINE" rping -s "${options[@]}" &
	server=$!
	$1 wait_for "$DEADLINE" cm_listens "$PORT" && $2 timeout "$DEADLINE" rping -c "${options[@]}" &&
		wait "$server"
}

# storage TARGET HOST TYPE: the host is writing when the target's device
# is deleted and added again. It has to reconnect by itself. Only a wildcard
# listener follows the device; nvmet gives up one that is bound to it.
storage() {
	local status

	next_port
	$1 nvme_target_start 0.0.0.0 "$PORT" && $2 start_writing "${ADDRESS[$1]}" "$PORT" &&
		$2 nvme_await_rounds && $2 nvme_pause_on_siw "$3" && $1 replug "$3" &&
		$2 nvme_await_rounds && $2 nvme_finish_writing &&
		expect_eq "$($1 checksum "$NVME_FILE")" "$($2 checksum /tmp/last-written)"
	status=$?
	$2 nvme_detach
	$1 nvme_target_stop
	return "$status"
}

# crash TYPE: the target's machine resets under an idle host, which only the CM's
# keepalive can tell in time. The host reconnects once the target is back.
crash() {
	local status keepalive=/proc/sys/net/rdma_cm/keepalive_ms

	next_port
	[[ $CM != ours ]] || put 3000 "$keepalive"
	there nvme_target_start 0.0.0.0 "$PORT" &&
		nvme_attach "${ADDRESS[there]}" "$PORT" --nr-io-queues=1 --reconnect-delay=1 &&
		peer-crash && { wait_for "$(differs 30 5)" nvme_state_is connecting || true; } &&
		nvme_state_is "$(differs connecting live)"
	status=$?
	peer-wait && ((!status)) && there prepare "$1" && there nvme_target_start 0.0.0.0 "$PORT" &&
		wait_for "$DEADLINE" nvme_state_is live &&
		[[ $CM != ours || $(rdmacm why reason peer_silent last 1) == *"dev=${1}0"* ]]
	status=$?
	[[ $CM != ours ]] || put 0 "$keepalive"
	nvme_detach
	there nvme_target_stop
	return "$status"
}

# The wire is the driver's, so a siw that has lost its iWARP bit still meets a real one.
not_iwarp() {
	local status

	[[ $CM == ours ]] || { skip "stock cannot resolve a route on such a device"; return; }
	lab-cm none && insmod "$MODULES/cm_not_iwarp.ko" device=siw0 && lab-cm ours || return
	there prepare siw && topo add siw0 siw eth0 && ping_pong there here && ping_pong here there
	status=$?
	there topo del siw0 && topo del siw0 && rmmod cm_not_iwarp && return "$status"
}

need_modules nvmet-rdma nvme-rdma
for type in rxe siw; do
	there prepare $type && here prepare $type || exit 1
	ktap_case "rping to the peer on $type" ping_pong there here
	ktap_case "rping from the peer on $type" ping_pong here there
	ktap_case "NVMe-oF host on $type, across a replug of the target" storage there here $type
	ktap_case "NVMe-oF target on $type, across its replug" storage here there $type
	ktap_case "NVMe-oF host on $type, across a crash of the target" crash $type
	there topo del ${type}0 && here topo del ${type}0 || exit 1
done
modprobe -r nvmet-rdma nvme-rdma || exit 1
ktap_case "rping on a device that is not iWARP" not_iwarp
ktap_done

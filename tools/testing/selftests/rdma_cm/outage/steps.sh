# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What outage_test.sh does on one guest. Either guest can be the host or the target.

# shellcheck source=tools/testing/selftests/rdma_cm/clients/common.sh
. "$SELFTESTS/clients/common.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/clients/nvme.sh
. "$SELFTESTS/clients/nvme.sh"

PORT=4420 DEADLINE=60 DROPPING=''
# Short, for a row that waits for one to expire. Other rows leave a slow guest more time.
CONNECT_TIMEOUT_MS=3000 KEEPALIVE_MS=3000

# use_fabric rxe|siw: names this guest's device and address, and the other guest's address.
use_fabric() {
	FABRIC=$1 DEV=${1}0 LINK=${1}0_net NET=1 GUEST=1
	[[ $FABRIC == rxe ]] || NET=2
	[[ $ROLE == main ]] || GUEST=2
	MINE=10.$NET.0.$GUEST OTHER=10.$NET.0.$((3 - GUEST)) SPARE=10.$NET.0.9
}

set_cm() { put "$2" "/proc/sys/net/rdma_cm/$1"; }
keepalive() { set_cm keepalive_ms "${1:-$KEEPALIVE_MS}"; }

# siw's rdma_connect() blocks for as long as TCP tries.
impatient() {
	set_cm connect_timeout_ms $CONNECT_TIMEOUT_MS && put 1 /proc/sys/net/ipv4/tcp_syn_retries
}

# How long the host waits for an admin command. One is sent as a controller is deleted.
admin_timeout() { put "$1" /sys/module/nvme_core/parameters/admin_timeout; }

# A new netdev and device for each row, so that no row sees what another broke.
set_up() {
	BEGAN=$EPOCHREALTIME
	[[ -d /sys/module/nvme_rdma ]] || modprobe -a nvmet-rdma nvme-rdma || return
	set_cm connect_timeout_ms 20000 && topo up -l eth0 -n "$GUEST" "$FABRIC" >/dev/null
}

set_up_target() { set_up && nvme_target_start "$MINE" $PORT; }

# The device goes first. That ends every wait for a peer that cannot answer.
clean_up() {
	local controller

	: >/tmp/writer.stop
	admin_timeout 1 && topo del "$DEV" "$LINK" || return
	for controller in /sys/class/nvme-fabrics/ctl/nvme*; do
		[[ ! -e $controller ]] || echo 1 >"$controller/delete_controller"
	done
	[[ ! -d $NVME_PORT ]] || nvme_target_stop
	[[ -z $DROPPING ]] || undrop
	[[ $(</sys/class/net/eth0/operstate)$(</sys/class/net/eth0/mtu) == up1500 ]] ||
		ip link set eth0 up mtu 1500
	set_cm connect_timeout_ms 0 && set_cm keepalive_ms 0 && set_cm strict_mtu 0 &&
		wait_for $DEADLINE has_no_ids && admin_timeout 60
}

has_said() { rdmacm -j why last 1 | grep -qE "\"($1)\""; }
has_no_ids() { [[ $(rdmacm -j ids) != *'"id"'* ]]; }

# history_as_json host|target: for judge.sh, what the tool says and what it is compared with.
history_as_json() {
	local module=nvme_rdma listening=dst

	[[ $1 == host ]] || module=nvmet_rdma listening=src
	printf '{"began": "%(%FT%T)T.%s", "age_ms": %d, ' "${BEGAN%.*}" "${BEGAN#*.}" \
		$(((${EPOCHREALTIME/./} - ${BEGAN/./}) / 1000))
	printf '"%s": "%s", ' mine "$MINE" other "$OTHER" module $module listening $listening
	echo "\"port\": $PORT, \"why\":" && rdmacm -j why && echo ', "closed":' &&
		rdmacm -j closed && echo '}'
}

# history_as_text FAILURES ENDINGS: the last so many of each.
history_as_text() {
	(($1 == 0)) || rdmacm why last "$1"
	(($2 == 0)) || rdmacm closed last "$2"
}

# The host

# connect [OPTION...]: the NVMe layer sends nothing by itself, so it notices nothing either.
connect() {
	nvme_attach "$OTHER" $PORT --nr-io-queues=1 --reconnect-delay=1 --keep-alive-tmo=3600 "$@"
}

# cannot_connect [OPTION...]
cannot_connect() { ! connect "$@" || ! echo "nvme connect succeeded"; }

# A controller goes with its device.
has_noticed() { ! compgen -G '/sys/class/nvme-fabrics/ctl/nvme*' >/dev/null || nvme_state_is connecting; }
notices() { wait_for $DEADLINE has_noticed; }
is_live() { wait_for $DEADLINE nvme_state_is live; }
moves_data() { wait_for $DEADLINE nvme_find_disk && write_and_compare "$NVME_DISK" 1; }
# shellcheck disable=SC2119 # the backing file is on the other guest
start_writing() { nvme_find_disk && nvme_start_writing && nvme_await_rounds; }
checksum() { head -c 1M "$1" | cksum; }

# The target

# with_setting STEP...: connections take their settings from when the listener was made.
with_setting() { "$@" && nvme_target_unlisten && nvme_target_listen; }

listen_on() { nvme_target_stop && nvme_target_start "$1" $PORT; }

# Faults

device_deleted() { topo del "$DEV"; }
netdev_deleted() { ip link delete "$LINK"; }
address_removed() { ip address delete "$MINE/24" dev "$LINK"; }
route_removed() { ip route delete "10.$NET.0.0/24" dev "$LINK"; }
link_set_down() { ip link set "$LINK" down; }
link_flaps() { link_set_down && ip link set "$LINK" up && has_carrier 1; }
killed() { rdmacm kill port $PORT; }

# The netdev is a macvlan, which stays up but loses its carrier with eth0.
cable_pulled() { ip link set eth0 down && has_carrier 0; }
cable_back() { ip link set eth0 up && has_carrier 1; }

has_carrier() {
	local state=ACTIVE

	(($1)) || state=DOWN
	wait_for $DEADLINE grep -q $state "/sys/class/infiniband/$DEV/ports/1/state"
}

# drop input|output [MATCH]: by default, all of RoCE.
drop() {
	DROPPING=1
	nft "table inet outage { chain $1 { type filter hook $1 priority 0
		${2:-udp dport 4791} drop; }; }"
}

undrop() { DROPPING='' && nft delete table inet outage; }

jumbo_frames() { ip link set eth0 mtu 9000 && ip link set "$LINK" mtu 9000; }

# A real port drops frames beyond its MTU. A virtual one has to be told.
usual_frames() { drop input "meta length > 1500"; }

# Another machine takes over, as far as the other guest can tell: the address is on a
# new MAC and a new device, and nothing announces that.
replaced() {
	topo down "$FABRIC" && ip -batch - <<-END && topo add "$DEV" "$FABRIC" "$LINK"
		link add $LINK link eth0 address 02:00:00:00:99:99 type macvlan
		link set $LINK addrgenmode none up
		address add $MINE/24 dev $LINK
	END
}

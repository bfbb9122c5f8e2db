#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A rule makes the distribution's nvmet outlive its address and its device. It is set up
# once and never touched again, while fio on a stock host verifies data.
#
#	dev_a - nic_a --+-- eth0 = eth0 10.30.0.2 - TYPE0 (the peer)
#	dev_b - nic_b --+          the target's 10.30.0.1 is on one of its NICs, or on none
#
# lab: ours peer full timeout=900
# shellcheck source=tools/testing/selftests/rdma_cm/lib/ktap.sh
. "$SELFTESTS/lib/ktap.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/clients/persist.sh
. "$SELFTESTS/clients/persist.sh"

TARGET=10.30.0.1 HOST=10.30.0.2
ARP_IGNORE=/proc/sys/net/ipv4/conf/all/arp_ignore

host() { peer ". ../lib/ktap.sh >/dev/null; . ./persist.sh; ${*@Q}"; }
serves_on() { (($(connections_of nvmet_rdma "$1") >= 2)); }
listener_id() { rdmacm -j ids | jq -e '.[] | select(.state == "listen") | .id'; }

# nvmet can hang if it drops a siw connection with writes in flight; see known-limits.rst.
# So on siw, fio pauses for that moment, and then waits out the outage like any other.
between_commands() {
	[[ $TYPE != siw ]] || host fio_pause || return
	"$@" || return
	[[ $TYPE != siw ]] || host fio_signal CONT
}

# The flush stands in for the gratuitous ARP of a failover.
address_on() { ip address add "$TARGET/24" dev "$1" && peer ip neighbour flush dev eth0; }

starts_before_its_address() {
	next_port
	if nvme_target_start "$TARGET" "$PORT"; then
		echo "nvmet needed no rule"
		return 1
	fi
	rdmacm rule add module nvmet_rdma set persist on && nvme_target_listen &&
		LISTENER=$(listener_id) && address_on nic_a && host host_start "$TARGET" "$PORT" &&
		host fio_await_rounds && serves_on dev_a
}

device_comes_back() {
	between_commands topo del dev_a && host wait_for "$DEADLINE" nvme_state_is connecting &&
		topo add dev_a "$TYPE" nic_a && host fio_await_rounds && serves_on dev_a
}

# TCP follows the address by itself, so only a reset has a siw host ask the listener again.
address_moves() {
	ip address del "$TARGET/24" dev nic_a && sleep 1 && address_on nic_b || return
	if [[ $TYPE == siw ]]; then
		host fio_await_rounds && between_commands host host_reset || return
	fi
	host fio_await_rounds && serves_on dev_b
}

data_is_intact() { host fio_finish && expect_eq "$(listener_id)" "$LISTENER"; }

demonstrate() {
	local nic

	TYPE=$1
	for nic in a b; do
		ip link add link eth0 name nic_$nic up type macvlan &&
			topo add dev_$nic "$TYPE" nic_$nic || exit
	done
	host host_prepare "$TYPE" $HOST || exit

	ktap_case "nvmet on $TYPE starts before its address" starts_before_its_address
	ktap_case "I/O on $TYPE goes on when the device is back" device_comes_back
	ktap_case "I/O on $TYPE goes on when the address has moved" address_moves
	ktap_case "fio on $TYPE saw no error, and nvmet kept its listener" data_is_intact

	host host_cleanup "$TYPE" $HOST
	nvme_target_stop
	rdmacm rule flush
	topo del dev_a dev_b nic_a nic_b
}

need_modules nvmet-rdma macvlan
defer modprobe -r nvmet-rdma
defer peer modprobe -r nvme-rdma
defer put "$(<$ARP_IGNORE)" $ARP_IGNORE
put 1 $ARP_IGNORE

demonstrate rxe
if [[ ${LONG:-} ]]; then
	demonstrate siw
else
	ktap_skip "nvmet on siw" "set LONG=1"
fi
ktap_done

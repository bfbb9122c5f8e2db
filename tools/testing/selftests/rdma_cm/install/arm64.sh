#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Process 1 of the arm64 guest of "make test-toolchain". Its root is an initramfs with
# few programs, our modules as "make install" left them, and their build ids.
#
#	rping -c --+-- rxe0 -- roce (dummy), 10.0.0.1
#	rping -s --+

export PATH=/usr/sbin:/usr/bin:/busybox

is_ours() { cmp "/$1.ko.id" "/sys/module/$1/notes/.note.gnu.build-id"; }
loads_ours() { modprobe rdma_ucm && is_ours rdma_cm && is_ours rdma_ucm && is_ours ib_cm; }

make_device() {
	modprobe -a dummy crc32_generic rdma_rxe && ip link set lo up &&
		ip link add roce up type dummy && ip address add 10.0.0.1/24 dev roce &&
		rdma link add rxe0 type rxe netdev roce &&
		wait_for 60 grep -q ACTIVE /sys/class/infiniband/rxe0/ports/1/state
}

# lists STATE COUNT
lists() { (($(rdma resource show cm_id | grep -c "state $1 .*comm rping.*10.0.0.1:7174") == $2)); }

pings() {
	local options=(-a 10.0.0.1 -p 7174 -C 10 -S 4096 -V)
	timeout 120 rping -s "${options[@]}" &
	wait_for 60 lists LISTEN 1 && timeout 60 rping -c "${options[@]}" && wait $!
}

# Without a count, rping goes on until it is stopped.
shows_connections() {
	local server client status
	rping -s -a 10.0.0.1 -p 7174 &
	server=$!
	wait_for 60 lists LISTEN 1 || return
	rping -c -a 10.0.0.1 -p 7174 &
	client=$!
	wait_for 60 lists CONNECT 2 && rdma resource show cm_id | grep 'lqpn [1-9].*state CONNECT'
	status=$?
	kill $server $client
	wait $server $client
	return $status
}

loads_client() { modprobe nvme-rdma && [[ -e /sys/module/rdma_cm/holders/nvme_rdma ]]; }
unloads() { rmmod nvme_rdma && wait_for 60 rmmod rdma_ucm && rmmod rdma_cm ib_cm; }

busybox mkdir -p /busybox /proc /sys /dev /tmp
/usr/bin/busybox --install -s /busybox
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
(
	# shellcheck source=tools/testing/selftests/rdma_cm/lib/ktap.sh
	. /selftests-lib/ktap.sh
	ktap_case "the machine is arm64" expect_eq "$(uname -m)" aarch64
	ktap_case "modprobe loads ours, by build id" loads_ours
	ktap_case "an rxe device comes up" make_device
	ktap_case "rping over rxe" pings
	ktap_case "rdma resource show cm_id" shows_connections
	ktap_case "nvme-rdma loads on ours" loads_client
	ktap_case "ours unloads" unloads
	ktap_done
) </dev/null >/dev/ttyAMA1 2>&1
# This waits until the results have left the serial port.
stty -F /dev/ttyAMA1 sane
poweroff -f

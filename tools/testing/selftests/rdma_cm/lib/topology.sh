# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Netdevs and software RDMA devices for shell tests. TYPE is rxe or siw; the
# RDMA device on NETDEV is called TYPE_NETDEV. topo_cleanup removes them all.

topo_netdevs=() topo_devices=()

# topo_address NETDEV ADDRESS/PREFIX...
topo_address() {
	local netdev=$1 address
	shift
	for address; do
		if [[ $address == *:* ]]; then
			ip address add "$address" dev "$netdev" nodad
		else
			ip address add "$address" dev "$netdev"
		fi || return
	done
}

# topo_rdma TYPE NETDEV: add an RDMA device, and wait until it can be used.
topo_rdma() {
	local device=$1_$2 try

	# On older kernels neither driver pulls in the checksum that it needs.
	modprobe -qa crc32_generic crc32c_generic || true
	modprobe "${1/rxe/rdma_rxe}" && rdma link add "$device" type "$1" netdev "$2" || return
	topo_devices+=("$device")
	for ((try = 0; try < 600; try++)); do
		[[ $(<"/sys/class/infiniband/$device/ports/1/state") != *ACTIVE ]] || return 0
		sleep 0.1
	done
	echo "$device did not become active" >&2
	return 1
}

# topo_dummy TYPE NETDEV ADDRESS/PREFIX...: a device that talks to itself.
topo_dummy() {
	[[ -d /sys/module/dummy ]] || modprobe dummy numdummies=0
	ip link add "$2" up multicast on type dummy || return
	topo_netdevs+=("$2")
	topo_address "${@:2}" && topo_rdma "$1" "$2"
}

# topo_veth NETDEV NETDEV: a bare pair; add addresses and RDMA devices to it.
topo_veth() {
	ip link add "$1" up type veth peer name "$2" && ip link set "$2" up || return
	topo_netdevs+=("$1")
}

topo_cleanup() {
	local name
	for name in "${topo_devices[@]}"; do
		[[ ! -e /sys/class/infiniband/$name ]] || rdma link delete "$name"
	done
	for name in "${topo_netdevs[@]}"; do
		[[ ! -e /sys/class/net/$name ]] || ip link delete "$name"
	done
	topo_netdevs=() topo_devices=()
}

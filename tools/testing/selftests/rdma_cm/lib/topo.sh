# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The topo program for shell tests; "topo --help" lists the names and addresses.
# A test adds any netdev of its own to topo_made, which topo_cleanup removes.

declare -gA IP4 IP6 DEVICE NETDEV
topo_fabrics=() topo_made=()

# make_devices FABRIC...: fills in IP4[FABRIC], IP6, DEVICE and NETDEV.
make_devices() {
	local lines line fabric value

	lines=$(topo up "$@") || return
	topo_fabrics+=("$@")
	for line in $lines; do
		fabric=${line%%_*} value=${line#*=}
		case ${line%=*} in
		*_ADDR) IP4[${fabric,,}]=$value ;;
		*_ADDR6) IP6[${fabric,,}]=$value ;;
		*_DEVICE) DEVICE[${fabric,,}]=$value ;;
		*_NETDEV) NETDEV[${fabric,,}]=$value ;;
		esac
	done
}

# add_device NAME TYPE NETDEV
add_device() { topo add "$@" && topo_made+=("$1"); }

# unplug TYPE, plug TYPE: the RDMA device of make_devices; its netdev stays.
unplug() { topo del "${DEVICE[$1]}"; }
plug() { topo add "${DEVICE[$1]}" "$1" "${NETDEV[$1]}"; }

topo_cleanup() {
	((!${#topo_made[@]})) || topo del "${topo_made[@]}" || return
	((!${#topo_fabrics[@]})) || topo down "${topo_fabrics[@]}" || return
	topo_fabrics=() topo_made=()
}

# ibsim_get NAME, ibsim_set NAME VALUE: a switch or counter, such as path/queries.
ibsim_get() { echo "$(<"/sys/kernel/debug/ibsim/$1")"; }
ibsim_set() { echo "$2" >"/sys/kernel/debug/ibsim/$1"; }

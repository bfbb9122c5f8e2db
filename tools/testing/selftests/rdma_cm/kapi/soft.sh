# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The kernel test client's set-up on a software device, rxe or siw:
#
#	device -- main0 (dummy)   10.1.0.1, fd00:1::1   server, server6
#	                          10.1.0.8              silent: ARP is not answered
#	                          10.1.0.9              mute: a neighbour entry only
#	device -- bond1 --+- leg0 10.2.0.1              second
#	                  +- leg1
#	          plain0 (dummy)  10.3.0.1              plain

. "$SELFTESTS/lib/topology.sh"
. "$SELFTESTS/kapi/kapi.sh"

hook_unplug() { rdma link delete "${soft_type}_main0"; }
hook_plug() { topo_rdma "$soft_type" main0; }
hook_link_down() { ip link set main0 carrier off; }
hook_link_up() { ip link set main0 carrier on; }

hook_move_neighbour() {
	ip neigh replace 10.1.0.9 dev main0 lladdr "02:00:00:00:09:$((10 + ++soft_moves % 90))"
}

hook_fail_over() {
	ip link set bond1 type bond active_slave "leg$((++soft_fail_overs % 2))"
}

# soft_setup TYPE
soft_setup() {
	soft_type=$1 soft_fail_overs=0
	modprobe dummy numdummies=0 && modprobe bonding max_bonds=0 || return
	topo_netdevs+=(bond1 leg0 leg1 plain0 main0)
	ip -batch - <<-END || return
		link set lo up
		link add main0 up multicast on arp on type dummy
		address add 10.1.0.1/24 dev main0
		address add fd00:1::1/64 dev main0 nodad
		neigh add 10.1.0.9 dev main0 lladdr 02:00:00:00:09:00
		link add bond1 up type bond mode active-backup fail_over_mac active
		link add leg0 master bond1 type dummy
		link add leg1 master bond1 type dummy
		address add 10.2.0.1/24 dev bond1
		link add plain0 up type dummy
		address add 10.3.0.1/24 dev plain0
	END
	topo_rdma "$1" main0 && topo_rdma "$1" bond1 || return

	unshare --net sleep infinity &
	soft_sleeper=$!
	wait_for 30 test ! /proc/$soft_sleeper/ns/net -ef /proc/self/ns/net || return

	kapi_load link="$([[ $1 == rxe ]] && echo roce || echo iw)" netns_pid=$soft_sleeper \
		server=10.1.0.1 server6=fd00:1::1 silent=10.1.0.8 mute=10.1.0.9 \
		second=10.2.0.1 plain=10.3.0.1 group=239.1.2.3
}

soft_cleanup() {
	[[ -z ${soft_sleeper:-} ]] || kill "$soft_sleeper"
	kapi_unload
	topo_cleanup
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The kernel test client's set-up on a software device, rxe or siw:
#
#	TYPE0 -- TYPE0_net        10.N.0.1, fd00:N::1   server, server6; see topo.h
#	                          10.N.0.8              silent: ARP is not answered
#	                          10.N.0.9              mute: a neighbour entry only
#	TYPE1 -- bond1 --+- leg0  10.4.0.1              second
#	                 +- leg1
#	         plain0           10.3.0.1              plain

. "$SELFTESTS/lib/topo.sh"
. "$SELFTESTS/kapi/kapi.sh"

hook_unplug() { unplug "$soft_type"; }
hook_plug() { plug "$soft_type"; }
hook_link_down() { ip link set "$soft_netdev" carrier off; }
hook_link_up() { ip link set "$soft_netdev" carrier on; }

hook_move_neighbour() {
	ip neigh replace "$soft_net.9" dev "$soft_netdev" \
		lladdr "02:00:00:00:09:$((10 + ++soft_moves % 90))"
}

hook_fail_over() {
	ip link set bond1 type bond active_slave "leg$((++soft_fail_overs % 2))"
}

# soft_setup TYPE
soft_setup() {
	make_devices "$1" plain && modprobe bonding max_bonds=0 || return
	soft_type=$1 soft_netdev=${NETDEV[$1]} soft_net=${IP4[$1]%.*} soft_fail_overs=0
	topo_made+=(bond1 leg0 leg1)
	ip -batch - <<-END || return
		link set $soft_netdev multicast on arp on
		neigh add $soft_net.9 dev $soft_netdev lladdr 02:00:00:00:09:00
		link add bond1 up type bond mode active-backup fail_over_mac active
		link add leg0 master bond1 type dummy
		link add leg1 master bond1 type dummy
		address add 10.4.0.1/24 dev bond1
	END
	add_device "${1}1" "$1" bond1 || return

	unshare --net sleep infinity &
	soft_sleeper=$!
	wait_for 30 test ! /proc/$soft_sleeper/ns/net -ef /proc/self/ns/net || return

	kapi_load link="$([[ $1 == rxe ]] && echo roce || echo iw)" netns_pid=$soft_sleeper \
		server="${IP4[$1]}" server6="${IP6[$1]}" silent="$soft_net.8" mute="$soft_net.9" \
		second=10.4.0.1 plain="${IP4[plain]}" group=239.1.2.3
}

soft_cleanup() {
	[[ -z ${soft_sleeper:-} ]] || kill "$soft_sleeper"
	kapi_unload
	topo_cleanup
}

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every export and every handler rule, as a kernel client sees them on InfiniBand.
#
#	ibsim0 -- ib_main   10.8.0.1, fd00:8::1   server, server6
#	                    10.8.0.8              silent: ARP is not answered
#	ibsim1 -- ib_second 10.9.0.1              second

. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/lib/ibsim.sh"
. "$SELFTESTS/kapi/kapi.sh"

has_carrier() { [[ $(<"/sys/class/net/$1/carrier") == 1 ]]; }

# configure DEVICE NAME NET: name the IPoIB netdev of port 1, and bring it up.
configure() {
	local netdev
	for netdev in /sys/class/net/ib[0-9]*; do
		[[ $(<"$netdev/address") != *:00:0$(($1 + 1)):00:01 ]] || break
	done
	ip -batch - <<-END && wait_for 60 has_carrier "$2"
		link set ${netdev##*/} name $2 up
		link set lo up
		address add 10.$3.0.1/24 dev $2
		address add fd00:$3::1/64 dev $2 nodad
	END
}

hook_unplug() { ibsim_set ibsim0/present 0; }
hook_plug() { ibsim_set ibsim0/present 1 && configure 0 ib_main 8; }
hook_break_sa() { ibsim_set path/fail 1; }
hook_mend_sa() { ibsim_set path/fail 0; }

hook_link_down() { ibsim_set ibsim0/port1/up 0; }
hook_link_up() { ibsim_set ibsim0/port1/up 1 && wait_for 60 has_carrier ib_main; }

need_modules ib_ipoib
# shellcheck disable=SC2119
ibsim_load || exit
defer ibsim_unload
defer kapi_unload
configure 0 ib_main 8 && configure 1 ib_second 9 || exit
kapi_load link=ib no_data=1 server=10.8.0.1 server6=fd00:8::1 silent=10.8.0.8 \
	second=10.9.0.1 group=239.1.2.3 || exit
kapi_run ib
ktap_done

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every export and every handler rule, as a kernel client sees them on InfiniBand.
#
#	ibsim0 -- ib0 10.8.0.1, fd00:8::1   server, server6
#	              10.8.0.8              silent: ARP is not answered
#	ibsim1 -- ib2 10.9.0.1              second

. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/lib/topo.sh"
. "$SELFTESTS/kapi/kapi.sh"

has_carrier() { [[ $(<"/sys/class/net/$1/carrier") == 1 ]]; }

hook_unplug() { ibsim_set ibsim0/present 0; }
hook_plug() { ibsim_set ibsim0/present 1 && topo address ib0 8; }
hook_break_sa() { ibsim_set path/fail 1; }
hook_mend_sa() { ibsim_set path/fail 0; }

hook_link_down() { ibsim_set ibsim0/port1/up 0; }
hook_link_up() { ibsim_set ibsim0/port1/up 1 && wait_for 60 has_carrier ib0; }

defer topo_cleanup
make_devices ibsim || exit
need_modules ib_ipoib
defer kapi_unload
topo address ib0 8 && topo address ib2 9 || exit
kapi_load link=ib server=10.8.0.1 server6=fd00:8::1 silent=10.8.0.8 \
	second=10.9.0.1 group=239.1.2.3 || exit
kapi_run ib
ktap_done

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The distribution's SRP initiator and target, by GID: both use ib_cm directly.
#
#	ib_srp -- ibsim0/1 --- ibsim1/1 -- ib_srpt -- LIO -- a file

. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/ib/connected.sh"
. "$SELFTESTS/clients/scsi.sh"

# try_login [OPTION]
try_login() {
	start_counting
	srp_login ibsim0 "dgid=$(gid_of ibsim1),pkey=ffff,service_id=$(srp_guid)${1:+,$1}"
}

moves_data() { wait_for "$DEADLINE" find_disk ib_srp && write_and_compare "$DISK" 1 "$FILE"; }
login() { try_login && shook_hands ibsim0 ibsim1 && moves_data; }
no_qps() { has_qps ibsim0 0 && has_qps ibsim1 0; }
logout() { srp_logout && wait_for "$DEADLINE" no_qps; }

# session COMMAND...: logged in, and out again whatever happens.
session() {
	login && "$@"
	local status=$?

	logout && return "$status"
}

logout_sends_dreq() { session true && has_received ibsim1 dreq; }

# refused OPTION LOG: the log shows what ib_srp found in the REJ.
refused() {
	local before

	before=$(dmesg | grep -c "$2")
	! try_login "$1" && has_received ibsim0 rej && wait_for "$DEADLINE" no_qps && no_srp_host &&
		expect_eq "$(dmesg | grep -c "$2")" $((before + 1))
}

rport() { put "$2" "$(echo /sys/class/srp_remote_ports/*/"$1")"; }
rport_is() { [[ $(cat /sys/class/srp_remote_ports/*/state) == "$1" ]]; }

has_reconnected() {
	shook_hands ibsim0 ibsim1 && wait_for "$DEADLINE" rport_is running && moves_data
}

# A disabled target disconnects, and refuses the first tries.
reconnects_after_dreq() {
	rport reconnect_delay 1 && put 0 "$SRP_TPG/enable" &&
		wait_for "$DEADLINE" has_received ibsim0 dreq &&
		wait_for "$DEADLINE" has_received ibsim0 rej && start_counting &&
		put 1 "$SRP_TPG/enable" && has_reconnected
}

# The target still holds the old connection when the new request comes.
reconnects_after_dead_link() {
	local status

	rport reconnect_delay 1 && ibsim_set ibsim1/port1/blackhole 1 || return
	dd if="$DISK" of=/dev/null count=1 iflag=direct status=none &
	wait_for "$DEADLINE" rport_is blocked
	status=$?
	start_counting
	ibsim_set ibsim1/port1/blackhole 0
	wait $! && ((!status)) && has_reconnected
}

initiator_is_removed() {
	ibsim_set ibsim0/present 0 && no_srp_host && wait_for "$DEADLINE" has_qps ibsim1 0 &&
		ibsim_set ibsim0/present 1 && login
}

need_modules target_core_file sd_mod
modprobe -qna ib_srpt ib_srp || ktap_skip_all "this kernel has no SRP"
defer topo_cleanup
make_devices ibsim && make_store || exit
defer remove_store
# It would listen on the node's GUID, but ib_cm reserves service IDs that start with 0x02.
modprobe ib_srpt srpt_service_guid=0x5e1f7e57 && modprobe ib_srp || exit
defer modprobe -r ib_srp ib_srpt
srp_export ibsim1 ibsim0 || exit
defer srp_unexport

ktap_case "login, data and logout" logout_sends_dreq
ktap_case "the target refuses a stranger" refused initiator_ext=2 "REJECTED, reason 0x00010006"
ktap_case "ib_cm refuses an unknown service" refused service_id=1234 "REJ reason 0x8$"
ktap_case "reconnect after the target's disconnect" session reconnects_after_dreq
ktap_case "reconnect after a dead link" session reconnects_after_dead_link
ktap_case "the initiator's device is removed" session initiator_is_removed
ktap_done

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Drives the kernel test client in modules/kapi; source it after lib/ktap.sh.
#
#	kapi_load link=roce server=10.1.0.1 ...    "modinfo -p" lists the parameters
#	kapi_run rxe 'bind.*' 'connect.*'          one KTAP line for each case
#
# A case may ask for a change to the set-up. It is skipped unless the script
# defines the function for that:
#
#	hook_unplug, hook_plug        remove and restore the device under test
#	hook_link_down, hook_link_up  take its link down, and up again
#	hook_move_neighbour           give the "mute" address another MAC
#	hook_fail_over                fail over the bond under the "second" address
#	hook_break_sa, hook_mend_sa   make path queries fail, and work again

hook_list_ids() { rdma resource show cm_id >/dev/null; }

kapi_load() {
	modprobe rdma_cm && insmod "$MODULES/cm_kapi.ko" "ours=$(differs 1 0)" "$@" || return
	[[ $CM != ours ]] || insmod "$MODULES/cm_kapi_ext.ko"
}

kapi_unload() {
	[[ -d /sys/module/cm_kapi ]] || return 0
	[[ ! -d /sys/module/cm_kapi_ext ]] || rmmod cm_kapi_ext
	# The last case's thread may still be on its way out.
	wait_for 30 rmmod cm_kapi 2>/dev/null
}

kapi_case() {
	local word rest unplugged='' status

	echo "run $1" >&"$kapi_fd" || return
	while read -r word rest <&"$kapi_fd"; do
		case $word in
		'#')
			echo "# $rest"
			;;
		hook)
			status=127
			if declare -F "hook_$rest" >/dev/null; then
				"hook_$rest"
				status=$?
				[[ $rest != unplug ]] || unplugged=1
				[[ $rest != plug ]] || unplugged=
			fi
			echo "done $status" >&"$kapi_fd"
			;;
		*)
			break
			;;
		esac
	done
	[[ -z $unplugged ]] || hook_plug || return

	case $word in
	pass) ;;
	differs) echo "# expected difference from stock: $1" ;;
	skip) skip "$rest" ;;
	*) return 1 ;;
	esac
}

# kapi_run LABEL [PATTERN...]: run the cases that match, by default all.
kapi_run() {
	local label=$1 name names=() pattern kapi_fd
	shift

	exec {kapi_fd}<>/sys/kernel/debug/cm_kapi || exit
	echo list >&"$kapi_fd"
	while read -r name <&"$kapi_fd" && [[ $name != end ]]; do
		names+=("$name")
	done
	for name in "${names[@]}"; do
		for pattern in "${@:-*}"; do
			# shellcheck disable=SC2053
			[[ $name == $pattern ]] || continue
			ktap_case "$label $name" kapi_case "$name"
			break
		done
	done
	exec {kapi_fd}>&-
}

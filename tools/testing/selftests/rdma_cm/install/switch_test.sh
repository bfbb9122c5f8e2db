#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# rdma-cm-switch, with our modules in updates/ beside stock. A switch takes seconds
# on an emulated CPU, so each case starts from what the one before it left.
#
#	rxe0 - rxe0_net (dummy)		and an empty namespace, "tenant"
#
# lab: ours short apart sample=folder

. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/lib/topo.sh"

tree=/lib/modules/$(uname -r)
updates=$tree/updates
switch=/src/scripts/rdma-cm-switch
folder=/sys/kernel/config/rdma_cm/rxe0
sysctls=/proc/sys/net
parameters=/sys/module/ib_cm/parameters
rules=/etc/rdma/rdmacm.rules

install_ours() { install -D -m 644 -t "$updates" "$MODULES"/{rdma_cm,rdma_ucm,ib_cm}.ko; }
build_ids() { od -An -t x1 /sys/module/{rdma_cm,rdma_ucm,ib_cm}/notes/.note.gnu.build-id; }

# These take the CM, and the engine if that is another.
is_loaded() { expect_eq "$(lab-cm both)" "$1 ${2:-$1}"; }
switches_to() { expect_eq "$($switch "$1" 2>&1)" "$1" && is_loaded "$@"; }

# spoil MODULE: modinfo still reads the file, but the kernel refuses it.
spoil() { sed -i 's/ mod_unload / mod_spoilt /' "$updates/$1.ko"; }

# fails KIND MESSAGE: the switch says why, and leaves a working CM.
fails() {
	local output
	output=$($switch "$1" 2>&1) && return 1
	echo "$output"
	[[ $output == *"$2"* ]] && : </dev/infiniband/rdma_cm
}

# refuses MESSAGE: stock's device node is not even made anew.
refuses() {
	: >/tmp/before
	fails ours "$1" && [[ ! /dev/infiniband/rdma_cm -nt /tmp/before ]]
}

names_a_process() { refuses "process $$ (bash)" 7</dev/infiniband/rdma_cm; }
names_a_module() { modprobe nvme_rdma && refuses "module nvme_rdma" && rmmod nvme_rdma; }

# The vendor's files are copies of stock's, which is all that the switch can know.
refuses_a_vendor() {
	local status
	mkdir -p "$tree/$1/vendor" &&
		cp "$tree"/kernel/drivers/infiniband/core/{ib_core,rdma_cm,rdma_ucm}.ko "$tree/$1/vendor" &&
		refuses "$tree/$1/vendor/ib_core.ko replaces the kernel's ib_core"
	status=$?
	rm -r "${tree:?}/$1/vendor"
	return "$status"
}

set_port() {
	mkdir "$folder" && echo 106 >"$folder/ports/1/default_roce_tos" &&
		echo 77 >"$sysctls/rdma_ucm/max_backlog"
}

# No software device has a second RoCE mode to choose.
settings_are_kept() {
	expect_eq "$(<"$folder/ports/1/default_roce_tos") $(<"$sysctls/rdma_ucm/max_backlog")" "106 77"
}

# The folder is left in place, where it holds the module.
keeps_settings() { set_port && switches_to ours && settings_are_kept; }

# Every rmmod of rdma_cm sets off an autoload. The first one acts as if it had read
# its configuration before the switch began, and finishes before the switch goes on.
with_autoloads() {
	mkdir -p /tmp/racer
	rm -f /tmp/racer/{raced,loaded}
	cat >/tmp/racer/rmmod <<-END
		#!/bin/sh
		$(command -v rmmod) \$1 || exit
		[ \$1 = rdma_cm ] || exit 0
		mkdir /tmp/racer/raced 2>/dev/null && exec modprobe -C /dev/null rdma_ucm
		(modprobe rdma_ucm && : >/tmp/racer/loaded) >/dev/null 2>&1 9>&- &
	END
	chmod +x /tmp/racer/rmmod
	PATH=/tmp/racer:$PATH "$@" && wait_for 30 test -e /tmp/racer/loaded
	local status=$?
	rm -rf /tmp/racer
	return "$status"
}

tenant() { nsenter --net=/run/netns/tenant "$@"; }
set_tenant() { tenant sh -c "echo $1 >$sysctls/rdma_cm/connect_timeout_ms"; }
tenant_has() { expect_eq "$(tenant cat "$sysctls/rdma_cm/connect_timeout_ms")" "$1"; }

rules_of() { "$@" rule show | sed 's/ #.*//'; }

# The file changes while stock is loaded, and takes the pref of a live rule.
set_rules() {
	echo 1 >"$sysctls/rdma_cm/strict_mtu" && tenant rdmacm rule add pref 7 set tos 7 &&
		echo "rule add port 1 set tos 1" >"$rules" && rdmacm -b "$rules" &&
		rdmacm rule add port 2 set tos 2 && rdmacm rule add pref 5 port 3 set tos 3 &&
		echo "rule add port 4 set tos 4" >>"$rules"
}

rules_are_kept() {
	expect_eq "$(<"$sysctls/rdma_cm/strict_mtu")" 1 &&
		expect_eq "$(rules_of tenant rdmacm)" "rule add pref 7 set tos 7" &&
		expect_eq "$(rules_of rdmacm)" "$(printf 'rule add pref %s port %s set tos %s\n' \
			5 3 3 10 1 1 20 4 4 30 2 2)"
}

leaves_ours() {
	set_rules || return
	echo 5000 >"$sysctls/rdma_cm/keepalive_ms" && echo 33 >"$sysctls/rdma_ucm/max_overflow" &&
		echo N >"$parameters/fast_repeats" && echo 321 >"$parameters/max_closed" &&
		set_tenant 1234 && rmdir "$folder" && switches_to stock &&
		mkdir "$folder" && settings_are_kept
}

returns_to_ours() {
	with_autoloads "$switch" ours 2>/tmp/warning && is_loaded ours && settings_are_kept &&
		expect_eq "$(</tmp/warning)" \
			"rdma-cm-switch: pref 20 is taken now, so this rule goes last: port 2 set tos 2" &&
		rules_are_kept && tenant_has 1234 &&
		expect_eq "$(<"$sysctls/rdma_cm/keepalive_ms") $(<"$sysctls/rdma_ucm/max_overflow")" \
			"5000 33" && parameters_are_kept
}

parameters_are_kept() {
	expect_eq "$(<"$parameters/fast_repeats") $(<"$parameters/max_closed")" "N 321"
}

# On a terminal, which script provides, there is a second line.
shows_status() {
	expect_eq "$($switch status) $($switch engine)" "$1 $2" &&
		expect_eq "$(script -qc "$switch status" /dev/null </dev/null)" \
			"$1"$'\r\n'"engine: $2"$'\r'
}

# leaves_engine KIND ENGINE HOLDER
leaves_engine() {
	local output
	output=$($switch "$1" 2>/tmp/warning) && expect_eq "$output" "$1" && is_loaded "$1" "$2" &&
		grep "ib_cm, is still $2: it is held by $3" /tmp/warning
}

# The last switch has only the engine left to change.
switches_under_ipoib() {
	if [[ ,$(modinfo -F depends ib_ipoib), != *,ib_cm,* ]]; then
		skip "this kernel has no IPoIB with connected mode"
		return
	fi
	modprobe ib_ipoib || return
	leaves_engine stock ours ib_ipoib && shows_status stock ours && settings_are_kept &&
		parameters_are_kept && rmmod ib_ipoib && switches_to stock
}

# SRP uses rdma_cm too, so it bars the whole switch.
names_srp() {
	modprobe -q ib_srp || { skip "this kernel has no SRP"; return; }
	refuses "module ib_srp" && is_loaded stock && rmmod ib_srp
}

# IPoIB comes after the switch has looked for holders.
meets_a_late_holder() {
	local status
	mkdir -p /tmp/late
	cat >/tmp/late/rmmod <<-END
		#!/bin/sh
		[ \$1 != ib_cm ] || modprobe -C /dev/null ib_ipoib
		exec $(command -v rmmod) \$1
	END
	chmod +x /tmp/late/rmmod
	PATH=/tmp/late:$PATH leaves_engine ours stock ib_ipoib && leaves_engine ours stock ib_ipoib &&
		switches_to stock
	status=$?
	rm -r /tmp/late
	rmmod ib_ipoib && return "$status"
}

# As after "make install ENGINE=stock".
does_without_our_engine() {
	rm "$updates/ib_cm.ko" && switches_to ours stock && install_ours && switches_to ours &&
		parameters_are_kept && rules_are_kept
}

heeds_modprobe_options() {
	local status
	switches_to stock && rm /run/rdma-cm-switch/parameter.max_requests &&
		echo "options ib_cm max_requests=654 max_closed=1" >/run/modprobe.d/engine.conf &&
		switches_to ours && parameters_are_kept && expect_eq "$(<"$parameters/max_requests")" 654
	status=$?
	rm -f /run/modprobe.d/engine.conf
	return "$status"
}

# The loaded rdma_ucm is a compressed copy of stock's with a build id of its own.
load_a_copy() {
	{ head -c 16 /sys/module/rdma_ucm/notes/.note.gnu.build-id; printf %020d 1; } >/tmp/note
	mkdir -p "$tree/extra" &&
		objcopy --update-section .note.gnu.build-id=/tmp/note \
			"$tree/kernel/drivers/infiniband/core/rdma_ucm.ko" "$tree/extra/rdma_ucm.ko" &&
		xz -0f --check=crc32 "$tree/extra/rdma_ucm.ko" &&
		rmmod rdma_ucm && insmod "$tree/extra/rdma_ucm.ko.xz" &&
		echo 77 >"$sysctls/rdma_ucm/max_backlog"
}

# falls_back MODULE
falls_back() {
	local before status
	before=$(build_ids)
	spoil "$1" && fails ours "cannot load ours" && settings_are_kept &&
		expect_eq "$(build_ids)" "$before"
	status=$?
	install_ours
	return "$status"
}

falls_back_to_the_copy() { load_a_copy && falls_back rdma_ucm; }

rejects_usage() {
	$switch theirs
	expect_eq $? 2
}

refuses_without_a_way_back() {
	switches_to stock && load_a_copy && rm "$tree/extra/rdma_ucm.ko.xz" &&
		refuses "no way back" && rmmod rdma_ucm && switches_to stock &&
		echo 77 >"$sysctls/rdma_ucm/max_backlog"
}

# A new namespace tends to get the number of the one just deleted.
forgets_a_namespace() {
	ip netns delete tenant && sleep 2 && ip netns add tenant && switches_to ours && tenant_has 0
}

keeps_a_process_namespace() {
	local pid status
	unshare --net sleep 600 &
	pid=$!
	wait_for 30 grep -qx sleep /proc/"$pid"/comm &&
		nsenter -t "$pid" -n sh -c "echo 4321 >$sysctls/rdma_cm/connect_timeout_ms" &&
		switches_to stock && switches_to ours &&
		expect_eq "$(nsenter -t "$pid" -n cat "$sysctls/rdma_cm/connect_timeout_ms")" 4321
	status=$?
	kill "$pid"
	return "$status"
}

keeps_tos_without_a_mount() {
	rmdir "$folder" && umount /sys/kernel/config || return
	switches_to stock
	local status=$?
	mount -t configfs configfs /sys/kernel/config && mkdir "$folder" && settings_are_kept &&
		return "$status"
}

# modprobe finds stock's rdma_ucm here, which loads on our rdma_cm.
mends_a_mixed_pair() {
	switches_to ours && rmmod rdma_ucm && modprobe rdma_ucm && ! lab-cm which && switches_to ours
}

leaves_when_uninstalled() {
	rm "$updates"/*.ko && $switch stock && is_loaded stock && install_ours
}

# Another file is in the place of the loaded ib_core's, and ours has gone with the old kernel.
refuses_after_an_upgrade() {
	local core=$tree/kernel/drivers/infiniband/core status
	switches_to ours && rm "$updates"/*.ko && mv "$core/ib_core.ko" /tmp &&
		cp "$core/iw_cm.ko" "$core/ib_core.ko" && fails stock "reboot first" && is_loaded ours
	status=$?
	mv /tmp/ib_core.ko "$core" && install_ours && return "$status"
}

# With no file to fall back to, what did load must stay.
keeps_half_of_stock() {
	local ucm=$tree/kernel/drivers/infiniband/core/rdma_ucm.ko status
	switches_to ours && rm "$updates"/*.ko && cp "$ucm" /tmp &&
		sed -i 's/ mod_unload / mod_spoilt /' "$ucm" && ! $switch stock &&
		expect_eq "$($switch status)" stock
	status=$?
	mv /tmp/rdma_ucm.ko "$ucm" && install_ours && return "$status"
}

# The kernel's clients can connect as soon as rdma_cm is there.
restores_sysctls_early() {
	local status
	mkdir -p /tmp/watcher
	cat >/tmp/watcher/insmod <<-END
		#!/bin/sh
		cat $sysctls/rdma_cm/keepalive_ms >/tmp/watcher/seen 2>&1
		exec $(command -v insmod) \$1
	END
	chmod +x /tmp/watcher/insmod
	switches_to stock && PATH=/tmp/watcher:$PATH switches_to ours &&
		expect_eq "$(</tmp/watcher/seen)" 5000
	status=$?
	rm -r /tmp/watcher
	return "$status"
}

survives_many_autoloads() {
	local kind status=0
	rm -f /tmp/stop
	while [[ ! -e /tmp/stop ]]; do
		modprobe rdma_ucm
		sleep 0.$((RANDOM % 9))
	done &
	for kind in ours stock ours stock ours stock; do
		switches_to "$kind" || status=1
	done
	: >/tmp/stop
	wait $!
	return "$status"
}

from_nothing() {
	rmdir "$folder" && lab-cm none && shows_status none none &&
		switches_to ours && shows_status ours ours
}

clean_up() {
	[[ ! -d $folder ]] || rmdir "$folder"
	topo_cleanup
	ip netns delete tenant
	rm -rf "$updates" "$tree"/{extra,weak-updates} /run/rdma-cm-switch "$rules"
	lab-cm none && lab-cm "$CM"
}

defer clean_up
mkdir -p "${rules%/*}" && lab-cm none && lab-cm stock && ip netns add tenant && make_devices rxe || exit
ktap_case "rejects an unknown argument" rejects_usage
ktap_case "refuses when ours is not installed" refuses "not installed"
install_ours
ktap_case "names a process that holds the CM" names_a_process
ktap_case "refuses a vendor's ib_core in updates" refuses_a_vendor updates
ktap_case "stock to ours keeps the TOS, the backlog and the folder" keeps_settings
ktap_case "ours to stock keeps them with no folder" leaves_ours
ktap_case "falls back to the very files, with the settings" falls_back_to_the_copy
ktap_case "back to ours under autoloads, with each namespace's sysctls and rules" returns_to_ours
ktap_case "switches the other two while IPoIB holds the engine" switches_under_ipoib
if [[ ${LONG:-} ]]; then
	ktap_case "names SRP" names_srp
	ktap_case "falls back when the engine does not load" falls_back ib_cm
	ktap_case "leaves the engine to a holder that comes late" meets_a_late_holder
	ktap_case "uses stock's engine when ours is not installed" does_without_our_engine
	ktap_case "gives the engine the options that modprobe would" heeds_modprobe_options
	ktap_case "ours to ours" switches_to ours
	ktap_case "refuses when the loaded file is unknown" refuses_without_a_way_back
	ktap_case "names a module that holds the CM" names_a_module
	ktap_case "refuses a vendor's ib_core in extra" refuses_a_vendor extra
	ktap_case "refuses a vendor's ib_core in weak-updates" refuses_a_vendor weak-updates
	ktap_case "falls back when rdma_cm does not load" falls_back rdma_cm
	ktap_case "gives a new namespace no old settings" forgets_a_namespace
	ktap_case "keeps the sysctls of a namespace without a name" keeps_a_process_namespace
	ktap_case "keeps the TOS when configfs is not mounted" keeps_tos_without_a_mount
	ktap_case "restores the sysctls before rdma_ucm loads" restores_sysctls_early
	ktap_case "mends a mixed pair" mends_a_mixed_pair
	ktap_case "goes to stock after ours is uninstalled" leaves_when_uninstalled
	ktap_case "refuses after the kernel is upgraded in place" refuses_after_an_upgrade
	ktap_case "keeps stock's rdma_cm when there is no way back" keeps_half_of_stock
	ktap_case "six switches under random autoloads" survives_many_autoloads
	ktap_case "loads when no CM is loaded" from_nothing
fi
ktap_done

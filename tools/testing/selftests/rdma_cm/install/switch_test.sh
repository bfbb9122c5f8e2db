#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# rdma-cm-switch, with our modules in updates/ beside stock. No device is used.
#
# lab: ours short

. "$SELFTESTS/lib/ktap.sh"

updates=/lib/modules/$(uname -r)/updates
switch=/src/scripts/rdma-cm-switch

install_ours() { install -D -m 644 -t "$updates" "$MODULES"/rdma_{cm,ucm}.ko; }
is_loaded() { expect_eq "$(lab-cm which) $($switch status)" "$1 $1"; }
switches_to() { $switch "$1" && is_loaded "$1"; }

# refuses MESSAGE: a switch to ours fails, says why, and leaves stock working.
refuses() {
	local output
	output=$($switch ours 2>&1) && return 1
	echo "$output"
	[[ $output == *"$1"* ]] && is_loaded stock && : </dev/infiniband/rdma_cm
}

names_a_process() {
	local status
	exec 7</dev/infiniband/rdma_cm
	refuses "process $$ (bash)"
	status=$?
	exec 7<&-
	return "$status"
}

names_a_module() {
	modprobe nvme_rdma && refuses "module nvme_rdma" && rmmod nvme_rdma
}

survives_broken() {
	truncate -s 1000 "$updates/$1.ko"
	refuses "cannot load ours" && install_ours
}

from_nothing() {
	lab-cm none && expect_eq "$($switch status)" none && switches_to ours
}

rejects_usage() {
	$switch theirs
	expect_eq $? 2
}

defer lab-cm "$CM"
defer rm -rf "$updates"
lab-cm stock
ktap_case "refuses when ours is not installed" refuses "not installed"
install_ours
ktap_case "stock to ours" switches_to ours
ktap_case "ours to ours" switches_to ours
ktap_case "ours to stock" switches_to stock
ktap_case "names a process that holds the CM" names_a_process
ktap_case "names a module that holds the CM" names_a_module
ktap_case "falls back when rdma_cm does not load" survives_broken rdma_cm
ktap_case "falls back when rdma_ucm does not load" survives_broken rdma_ucm
ktap_case "loads when no CM is loaded" from_nothing
ktap_case "rejects an unknown argument" rejects_usage
ktap_done

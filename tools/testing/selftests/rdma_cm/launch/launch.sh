#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Runs one test outside the lab, or says why it cannot run here. The Makefile
# writes the callers. Usage: launch.sh DIR/NAME_test "LAB SETTINGS" [ARGUMENT...]

test=$1 settings=$2
shift 2
cd "${0%/*}/.." || exit
export SELFTESTS=$PWD PATH=$PWD/bin:$PATH:/usr/sbin:/sbin LC_ALL=C CM ENGINE
unset MODULES EXISTING_ADDR
read -r release </proc/sys/kernel/osrelease

# Where the tests put their own addresses, and those that they expect to be unreachable.
NETS4=(10.{{1..10},99,104,105}.0.0/24 192.0.2.0/24 198.51.100.0/24)
NETS6=(fd00:{{1..10},99}::/64 2001:db8::/64)

skip() {
	echo "1..0 # SKIP $*"
	exit 4
}

# Stock has no version.
name_the_cm() {
	local version=''

	[[ -c /dev/infiniband/rdma_cm ]] || ((EUID)) || modprobe -q rdma_ucm
	[[ -c /dev/infiniband/rdma_cm ]] || skip "needs rdma_ucm, and /dev/infiniband/rdma_cm"
	[[ ! -e /sys/module/rdma_cm/version ]] || read -r version </sys/module/rdma_cm/version
	CM=stock
	[[ $version != ng* ]] || CM=ours
	ENGINE=stock
	! grep -qs ^ng /sys/module/ib_cm/version || ENGINE=ours
	echo "# on $CM (rdma_cm's version is ${version:-not set}), engine $ENGINE, Linux $release"
}

# suits_kernel LIST: as in the lab, a version stands for later ones too.
suits_kernel() {
	local kernel

	for kernel in ${1//,/ }; do
		[[ $kernel != debug ]] && printf '%s\n' "$kernel" "$release" | sort -CV && return
	done
	return 1
}

check_settings() {
	local setting

	for setting in $settings; do
		case $setting in
		peer | peer=*) skip "needs the lab's second guest" ;;
		ours) [[ $CM == ours ]] || skip "needs rdma-cm-ng; the stock CM is loaded" ;;
		engine) [[ $ENGINE == ours ]] || skip "needs rdma-cm-ng's ib_cm; stock's is loaded" ;;
		kernels=*)
			suits_kernel "${setting#*=}" || skip "needs the lab's KERNEL=${setting#*=}"
			;;
		esac
	done
}

# check_need KIND WHAT
check_need() {
	local name

	[[ $1 != lab ]] || skip "needs the lab's $2"
	for name in $2; do
		case $1 in
		program) command -v "$name" >/dev/null || skip "needs the program $name" ;;
		driver) [[ -d /sys/module/$name ]] || modprobe -qn "$name" ||
			skip "needs the driver $name" ;;
		file) [[ -e $name ]] || skip "needs $name" ;;
		esac
	done
}

check_needs() {
	local pattern kind what

	while read -r pattern kind what; do
		# shellcheck disable=SC2053
		[[ $test != $pattern ]] || check_need "$kind" "$what"
	done <launch/needs
}

# The tests count devices and ids, take the first device for loopback, and unload rdma_ucm.
check_machine() {
	local devices=(/sys/class/infiniband/*) used

	((EUID == 0)) || skip "needs root"
	[[ /proc/1/ns/net -ef /proc/self/ns/net ]] || skip "needs the first network namespace"
	[[ ! -e ${devices[0]} ]] ||
		skip "needs a machine without RDMA devices; for ${devices[0]##*/}, use hardware/check.sh"
	used=$(printf 'route show type unicast root %s\n' "${NETS4[@]}" | ip -4 -batch -
		printf 'route show type unicast root %s\n' "${NETS6[@]}" | ip -6 -batch -)
	[[ -z $used ]] || skip "needs the network ${used%% *}, which this machine uses"
}

# fence replace|delete: no default route may carry a test's packets away, or make its
# unreachable addresses reachable. The tests' own routes have a lower metric.
fence() {
	printf "route $1 throw %s metric 65535\n" "${NETS4[@]}" "${NETS6[@]}" | ip -force -batch -
}

name_the_cm
check_settings
check_needs
check_machine
trap 'fence delete' EXIT
fence replace || exit
ulimit -l unlimited -n 1048576
PATH=$SELFTESTS/launch:$PATH
cd "${test%/*}" || exit
if [[ -e ${test#*/}.sh ]]; then
	bash "${test#*/}.sh" "$@"
else
	"./${test#*/}" "$@"
fi

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What "make run" shows in its guest: real traffic through the loaded CM.
# For wait_for; this is not a test, so drop the KTAP header.
# shellcheck source=tools/testing/selftests/rdma_cm/lib/ktap.sh
. "$SELFTESTS/lib/ktap.sh" >/dev/null
# shellcheck source=tools/testing/selftests/rdma_cm/clients/common.sh
. "$SELFTESTS/clients/common.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/clients/nvme.sh
. "$SELFTESTS/clients/nvme.sh"

summary=() failed=0 fabrics=()

# step TITLE COMMAND...
step() {
	local verdict=ok

	printf '\n== %s\n' "$1"
	"${@:2}" || verdict=FAILED failed=1
	summary+=("$(printf '%-6s %s' $verdict "$1")")
}

show() {
	echo "\$ $*"
	"$@"
}

devices() {
	make_devices "${fabrics[@]}" && show rdma link
}

ping_over() {
	local options

	next_port
	options="-a ${IP4[$1]} -p $PORT -C 3 -V"
	echo "\$ rping -s $options &"
	echo "\$ rping -c $options -v"
	pair "cm_listens $PORT" "rping -s $options" "rping -c $options -v"
}

storage() {
	local status

	next_port
	modprobe -a nvmet-rdma nvme-rdma && nvme_target_start "${IP4[$1]}" "$PORT" &&
		nvme_attach "${IP4[$1]}" "$PORT" --nr-io-queues=1 &&
		show rdma resource show cm_id link "${DEVICE[$1]}" &&
		write_and_compare "$NVME_DISK" 4 "$NVME_FILE" &&
		echo "4 MiB written to $NVME_DISK and read back: identical"
	status=$?
	nvme_detach
	nvme_target_stop
	return "$status"
}

# The route to 10.3.0.2 leaves by a netdev that has no RDMA device.
explain() {
	local why

	make_devices plain || return
	! show rping -c -a 10.3.0.2 -C 1 || return
	why=$(show rdmacm why)
	echo "$why"
	[[ $why == *10.3.0.2* && $why == *plain* ]]
}

# Each ib_cm in turn, under the same rdma_cm. The guest's own comes last, and stays.
lose_a_request() {
	local engine engines=("$ENGINE") result

	[[ $ENGINE == stock || $CM_FORM != apart ]] || engines=(stock ours)
	for engine in "${engines[@]}"; do
		[[ $(lab-cm engine) == "$engine" ]] || lab-cm "$CM" "$engine" || return
		result=$(lossy_connect) || return
		printf '%-5s ib_cm: %s\n' "$(lab-cm engine)" "$result"
	done
}

right_modules() {
	lab-cm proof && [[ $(lab-cm which) == "$CM" ]]
}

# A user's own kernel may have only one of the drivers.
for fabric in rxe siw; do
	if modprobe -qn "${fabric/rxe/rdma_rxe}"; then
		fabrics+=("$fabric")
	else
		summary+=("skip   $fabric: this kernel has no such driver")
	fi
done
step "software RoCE (rxe) and iWARP (siw) devices" devices
((!failed)) || exit 1
for fabric in "${fabrics[@]}"; do
	step "rping over $fabric" ping_over "$fabric"
	step "NVMe-oF write and verified read over $fabric" storage "$fabric"
done
if [[ ${fabrics[0]} == rxe ]] && modprobe -qna veth nf_tables; then
	step "a connect over rxe whose first packet is lost" lose_a_request
else
	summary+=("skip   a lost packet: this kernel lacks rxe, veth or nftables")
fi
if [[ $CM == ours ]]; then
	step "a failure, explained" explain
fi
step "the loaded rdma_cm and rdma_ucm are $CM" right_modules

printf '\n== Summary, on Linux %s\n' "$(uname -r)"
printf '%s\n' "${summary[@]}"
exit $failed

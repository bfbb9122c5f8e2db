# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The steps of clients_test.sh, each of which can run on either guest.

# shellcheck source=tools/testing/selftests/rdma_cm/clients/common.sh
. "$SELFTESTS/clients/common.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/clients/nvme.sh
. "$SELFTESTS/clients/nvme.sh"

prepare() { modprobe -a nvmet-rdma nvme-rdma && topo add "${1}0" "$1" eth0; }
replug() { topo del "${1}0" && topo add "${1}0" "$1" eth0; }
checksum() { head -c 1M "$1" | cksum; }

# shellcheck disable=SC2119 # the backing file is on the other guest
start_writing() {
	nvme_attach "$1" "$2" --nr-io-queues=1 --reconnect-delay=1 && nvme_start_writing
}

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Rules for kernel clients: an unmodified NVMe host and target, and a copied route.
# The devices are those of "topo --help".
#
# lab: ours full

. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/clients/common.sh"
. "$SELFTESTS/clients/nvme.sh"
. "$SELFTESTS/kapi/kapi.sh"

# all_have MODULE TEXT...: the module has connections, and each is listed with every text.
all_have() {
	local ids text
	ids=$(rdmacm -j ids module "$1" state established) && [[ $ids == *'"id"'* ]] || return
	for text in "${@:2}"; do
		! grep '"id"' <<<"$ids" | grep -vF "$text" || return
	done
}

# nvme_obeys TYPE
nvme_obeys() {
	local status
	next_port
	rdmacm -b - <<-END || return
		rule flush
		rule add uid 0 set tos 4 keepalive 1000
		rule add module nvme-rdma dst ${IP4[$1]%.*}.0/24 port $PORT set connect-timeout 30000 tos 104
		rule add module nvmet_rdma src ${IP4[$1]} set keepalive 50000
	END
	nvme_target_start "${IP4[$1]}" "$PORT" && nvme_attach "${IP4[$1]}" "$PORT" &&
		all_have nvme_rdma '"rules":[20]' '"connect_timeout_ms":30000' '"tos":104' &&
		all_have nvmet_rdma '"rules":[30]' '"keepalive_ms":50000'
	status=$?
	nvme_detach
	nvme_target_stop
	return "$status"
}

# The case has two clients and two children, and the second client's route is a copy. That
# keeps the first one's type of service.
counts_the_copy() {
	expect_eq "$(rdmacm rule show | grep -o '[0-9]* hits' | xargs)" "4 hits 3 hits"
}

need_modules nvmet-rdma nvme-rdma
defer rmmod nvme_rdma nvmet_rdma
defer topo_cleanup
defer rdmacm rule flush
defer kapi_unload
make_devices rxe siw || exit
ktap_case "NVMe-oF on rxe" nvme_obeys rxe
ktap_case "NVMe-oF on siw" nvme_obeys siw

rdmacm -b - <<-END || exit
	rule flush
	rule add module cm_kapi dst ${IP4[rxe]} set connect-timeout 60000
	rule add module cm_kapi dst ${IP4[rxe]} set tos 8
END
kapi_load link=roce server="${IP4[rxe]}" || exit
kapi_run rxe ext.copied_route_connects
ktap_case "a copied route is matched too" counts_the_copy
ktap_done

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# tshark, which shares no code with either engine, decodes the packets that stock's
# ib_cm and ours send for the same calls. each_message.c makes those calls.
# lab: engine apart full
# shellcheck source=tools/testing/selftests/rdma_cm/lib/ktap.sh
. "$SELFTESTS/lib/ktap.sh"
# shellcheck source=tools/testing/selftests/rdma_cm/engine/tshark_fields.sh
. "$SELFTESTS/engine/tshark_fields.sh"

command -v tshark >/dev/null || ktap_skip_all "tshark is not installed"

declare -A RUN=([stock]=1 [ours]=2)
# The number of each family's first exchange.
declare -A FIRST=([IPv4]=0 [IPv6]=16)
work=$(mktemp -d)
defer rm -r "$work"

# tshark is slow to start, so it reads both captures at once.
capture() {
	local engine
	for engine in stock ours; do
		lab-cm "$CM" $engine && expect_eq "$(lab-cm engine)" $engine &&
			each_message "${RUN[$engine]}" "$work/pcap" || return
	done
	decode "$work/pcap" >"$work/fields" && ! grep malformed "$work/fields" && sort_fields
}

# A file for each run, family and message. Only a family's first exchange waits for an
# MRA; in the others, a slow moment decides whether there is one.
sort_fields() {
	awk -v folder="$work" -v ipv6="${FIRST[IPv6]}" '$3 != "MRA" || $2 % ipv6 == 0 {
		print substr($0, 3) >(folder "/" $1 "." ($2 < ipv6 ? "IPv4" : "IPv6") "." $3)
	}' "$work/fields"
}

# Turns stock's fields into ours where the two are meant to differ:
# - An answer that is addressed from the received packet keeps that packet's IPv4 TOS.
#   Stock does so only for IPv6's traffic class.
# - A REJ for a service without a listener has no id of the sender's, as we make none.
intended_differences() {
	sed -E 's/^([0-9]+ (MRA|SIDR_REP)|3 REJ) ip.dsfield 00/\1 ip.dsfield 60/
		/^(3|19) REJ /s/<id2>/00000000/' "$1"
}

# same_fields FAMILY MESSAGE: fails too if neither engine has sent one.
same_fields() {
	intended_differences "$work/${RUN[stock]}.$1.$2" | diff -U 0 - "$work/${RUN[ours]}.$1.$2"
}

# as_asked FAMILY: checks our packets against lines of "EXCHANGE MESSAGE FIELD PATTERN".
as_asked() {
	awk -v run="${RUN[ours]}" -v first="${FIRST[$1]}" '
		NR == FNR { if ($1 == run) got[$2 - first, $3, $4] = $5; next }
		got[$1, $2, $3] !~ "^" $4 "$" { print $0 ", but got " got[$1, $2, $3]; wrong = 1 }
		END { exit wrong }' "$work/fields" -
}

# Ports and QP numbers end in the exchange's number. The private data is "request",
# "reply" and "no".
chosen_values() {
	local n=0 near=0a080001 far=0a080002 gid=gid_ipv4 ip=4
	if [[ $1 == IPv6 ]]; then
		n=1 near=fd0000080+1 far=fd0000080+2 gid=gid ip=6
	fi
	as_asked "$1" <<-END
		0 REQ mad.attributemodifier 89abcdef
		0 REQ cm.req.serviceid.dport 10${n}0
		0 REQ cm.req.localcaguid 000000fffe000801
		0 REQ cm.req.localqpn c100${n}0
		0 REQ cm.req.responderres 02
		0 REQ cm.req.initdepth 03
		0 REQ cm.req.retrcount 4
		0 REQ cm.req.rnrretrcount 5
		0 REQ cm.req.e2eflowctrl 1
		0 REQ cm.req.srq 0
		0 REQ cm.req.prim_tfcclass 60
		0 REQ cm.req.prim_local$gid $near
		0 REQ cm.req.prim_remote$gid $far
		0 REQ cm.req.ip_cm.sport 20${n}0
		0 REQ cm.req.ip_cm.dip$ip $far
		0 REQ cm.req.ip_cm.private 726571756573740+
		0 MRA mad.data <id2><id1>00c00+
		0 REP mad.attributemodifier 76543210
		0 REP mad.transactionid <tid1>
		0 REP cm.rep.remotecommid <id1>
		0 REP cm.rep.localcaguid 000000fffe000802
		0 REP cm.rep.localqpn 5e00${n}0
		0 REP cm.rep.respres 03
		0 REP cm.rep.initdepth 02
		0 REP cm.rep.rnrretrcount 6
		0 REP cm.rep.srq 1
		0 REP cm.rep.private 7265706c790+
		0 RTU cm.rtu.remotecommid <id2>
		0 DREQ cm.req.remoteqpneecn 5e00${n}0
		0 DREP cm.drsp.remotecommid <id1>
		1 DREQ cm.req.remoteqpneecn c100${n}1
		2 REJ cm.rej.reason 001c
		2 REJ cm.rej.private 6e6f0+
		3 REJ cm.rej.reason 0008
		4 REJ cm.rej.msgrej 1
		5 REJ cm.rej.reason 0004
		5 REJ cm.rej.ari 000000fffe0008010+
		6 SIDR_REQ mad.data <id1>ffff0+11110${n}6.*726571756573740+
		6 SIDR_REP mad.data <id1>00......5e00${n}6..0+11110${n}6012345670+7265706c790+
		7 SIDR_REP mad.data <id1>02.*6e6f0+
		8 SIDR_REP mad.data <id1>01.*
	END
}

defer lab-cm "$CM" "$ENGINE"
# Not as a case, which $CASE could leave out.
capture >"$work/log" 2>&1 || { sed 's/^/# /' "$work/log"; exit 1; }
for family in IPv4 IPv6; do
	for message in REQ MRA REJ REP RTU DREQ DREP SIDR_REQ SIDR_REP; do
		ktap_case "$message over $family has stock's fields" same_fields $family $message
	done
	ktap_case "over $family, the fields are what the program asked for" chosen_values $family
done
ktap_done

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "rdmacm rule" and "rdmacm -b": the file's format, errors, the limit and who may edit.
#
# lab: ours full

. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/rule/released.sh"

file=/tmp/test.rules
released=$(released_file) listing=$(released_listing)

is_unchanged() { expect_eq "$(rdmacm rule show)" "$listing"; }

loads() { printf %s "$1" >"$file" && rdmacm rule flush && rdmacm -b "$file" && is_unchanged; }
loads_its_listing() { { echo rule flush && rdmacm rule show; } | rdmacm -b - && is_unchanged; }

lists_json() {
	local json
	json=$(rdmacm -j rule show)
	[[ $json == *'{"pref":10,"dst":"192.0.2.0","dst_len":24,"port_min":4420,"port_max":4420,'* &&
		$json == *'"connect_timeout_ms":3000,"keepalive_ms":5000,"tos":106,"hits":0}'* &&
		$json == *'"module":"nvmet_rdma","persist":true,'* &&
		$json == *'"uid":1000,"ack_timeout":14,"min_rnr":12,'* ]] || ! echo "$json"
}

# fails STATUS TEXT COMMAND...
fails() {
	local output
	output=$("${@:3}" 2>&1)
	expect_eq $? "$1" && [[ $output == *"$2"* ]] || ! echo "no '$2' in: $output"
}

# Each bad line is the fourth of a file whose other lines are good.
refuses_bad_lines() {
	local line message
	while IFS='|' read -r line message; do
		printf 'rule flush\r\n\r\nrule add set tos 1 # ok\r\n%b\r\nrule add set tos 2\r\n' \
			"$line" >"$file"
		fails 1 "$file:4: $message" rdmacm -b "$file" || return
	done <<-'END'
		ids|a line begins with
		rule show|a line begins with
		rule flush pref 1|"rule flush" removes every rule
		rule add port 1|a rule needs "set"
		rule add dev rxe0 set tos 1|"dev" belongs after "set"
		rule add dport 1 set tos 1|unknown keyword "dport"
		rule add set tos 1 tos 2|"tos" is given twice
		rule add set tos|"tos" needs a value
		rule add set tos 256|tos must be a number from 0 to 255
		rule add set tos 1#x|tos must be a number
		rule add set tos\xc2\xa01|unknown keyword "tos\xc2\xa01"
		rule add set keepalive 99|keepalive must be 0, or at least 100
		rule add set persist yes|persist must be on or off
		rule add dst 192.0.2.0/33 set tos 1|the prefix length must be
		r\0u\0l\0e\0|a NUL byte
		rule add dst 192.0.2.1/24 set tos 1|the address has bits set beyond its prefix
		rule add src ::1 dst 192.0.2.1 set tos 1|src and dst are of different
		rule add port 9-8 set tos 1|the range of ports ends before
		rule add uid 0 module a set tos 1|an id has a uid or a module
		rule add set dev "rxe0"|a name is printable ASCII
		rule add dst ::1 set persist on|persist is for listeners
		rule add pref 10 set tos 1|another rule has this pref
		rule del pref 10 set tos 9|there is no such rule
		rule del|say which rule
	END
	is_unchanged
}

refuses_bad_files() {
	fails 2 "cannot open" rdmacm -b /tmp/absent && fails 2 "cannot read" rdmacm -b /tmp &&
		printf 'rule add set tos %05000d' 1 >"$file" && fails 1 ":1: the line has" rdmacm -b "$file" &&
		rdmacm -b /dev/null && is_unchanged
}

needs_privilege() {
	local user=(setpriv --reuid 1000 --regid 1000 --clear-groups)
	fails 2 CAP_NET_ADMIN "${user[@]}" rdmacm rule flush &&
		fails 2 CAP_NET_ADMIN unshare --user --map-root-user rdmacm rule flush &&
		expect_eq "$("${user[@]}" rdmacm rule show)" "$listing"
}

# There, uid 0 is the only one.
a_container_has_its_own() {
	expect_eq "$(unshare --user --map-root-user --net sh -c \
		'rdmacm rule add uid 0 set tos 3; rdmacm rule add uid 1 set tos 3; rdmacm rule' 2>&1)" \
		"rdmacm: this user namespace has no such uid"$'\n'"rule add pref 10 uid 0 set tos 3 # 0 hits" &&
		is_unchanged
}

has_a_limit() {
	{ echo rule flush && printf 'rule add port %s set tos 1\n' {1..1025}; } >"$file"
	fails 1 ":1026: a namespace has at most 1024 rules" rdmacm -b "$file" && is_unchanged &&
		head -n 1025 "$file" | rdmacm -b - &&
		fails 1 "at most 1024" rdmacm rule add set tos 1 && rdmacm rule del port 500 &&
		rdmacm rule add pref 4294967295 set tos 1 && expect_eq "$(rdmacm rule | wc -l)" 1024 &&
		rdmacm rule del pref 10 && fails 1 "no pref is left" rdmacm rule add set tos 1
}

# A full table with other bounds for each rule takes some hundred KiB.
is_charged() {
	local cgroup=/sys/fs/cgroup/rdma_cm_rules before after n
	if ! echo +memory >"${cgroup%/*}/cgroup.subtree_control" || ! mkdir "$cgroup"; then
		skip "there is no memory cgroup"
		return
	fi
	for n in {1..1024}; do
		echo "rule add src ::$n:0 dst ::$n:0 set tos 1"
	done >"$file"
	rdmacm rule flush && before=$(<"$cgroup/memory.current") &&
		(echo 0 >"$cgroup/cgroup.procs" && exec rdmacm -b "$file") &&
		after=$(sed -n 's/^kernel //p' "$cgroup/memory.stat")
	rdmacm rule flush
	rmdir "$cgroup" && ((after - before > 700000)) || ! echo "charged: $before, then $after"
}

inherits_sysctls() {
	expect_eq "$(unshare --net sh -c 'cat /proc/sys/net/rdma_cm/*')" "$(printf '%s\n' "$@")"
}

set_sysctls() {
	echo "$1" >/proc/sys/net/rdma_cm/connect_timeout_ms &&
		echo "$2" >/proc/sys/net/rdma_cm/keepalive_ms && echo "$3" >/proc/sys/net/rdma_cm/strict_mtu
}

has_the_hosts_sysctls() { ! set_sysctls 0 0 2 && set_sysctls 12 345 1 && inherits_sysctls 12 345 1; }

defer rdmacm rule flush
defer set_sysctls 0 0 0
ktap_case "loads the first release's file" loads "$released"$'\n'
ktap_case "loads it with a BOM, CRLF and no last newline" loads $'\xef\xbb\xbf'"${released//$'\n'/$'\r\n'}"
ktap_case "loads it with CR alone" loads "${released//$'\n'/$'\r'}"
ktap_case "loads it with tabs" loads $'\t'"${released// /$'\t '}"
ktap_case "loads its own listing" loads_its_listing
ktap_case "lists as JSON" lists_json
ktap_case "names a bad line, and changes nothing" refuses_bad_lines
ktap_case "refuses what is no file of rules" refuses_bad_files
ktap_case "editing needs CAP_NET_ADMIN over the namespace" needs_privilege
ktap_case "a container has its own rules and uids" a_container_has_its_own
ktap_case "refuses to pass the limit" has_a_limit
ktap_case "charges the table to the editor's cgroup" is_charged
ktap_case "a new namespace has the host's sysctls" has_the_hosts_sysctls
ktap_done

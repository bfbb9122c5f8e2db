#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The devices of "scripts/lab/vm --fabric" work at once, between two guests.
# lab-fabric has the topology.
# lab: peer alone
. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/lib/programs.sh"

command -v lab-fabric >/dev/null || ktap_skip_all "needs the lab's two guests"
[[ $(peer uname -r) == "$(uname -r)" ]] ||
	ktap_skip_all "the peer runs another kernel, which cannot load this simulator"

brings_up() {
	local here there mirrored

	there=$(peer lab-fabric rxe,siw,ib) || ! echo "$there" || return
	here=$(lab-fabric rxe,siw,ib) || return
	eval "$here"
	here=$(grep _ADDR <<<"$here" | sort)
	# What one guest calls its own, the other calls its peer's.
	mirrored=$(sed '/_ADDR/!d; s/^/PEER_/; s/^PEER_PEER_//' <<<"$there" | sort)
	expect_eq "$mirrored" "$here" && expect_eq "$(cut -d = -f 2 <<<"$here" | sort -u | wc -l)" 12
}

# refuses TEXT COMMAND...: with that in its message, and no new device.
refuses() {
	local output before

	before=$(ls /sys/class/{net,infiniband})
	! output=$("${@:2}" 2>&1) || return
	echo "$output"
	[[ $output == *"$1"* ]] && expect_eq "$(ls /sys/class/{net,infiniband})" "$before"
}

without_siw() (
	mkdir -p /tmp/no-siw
	printf '#!/bin/sh\ncase "$*" in *siw*) exit 1; esac\nexec %s "$@"\n' \
		"$(command -v modprobe)" >/tmp/no-siw/modprobe
	chmod +x /tmp/no-siw/modprobe
	PATH=/tmp/no-siw:$PATH "$@"
)

# A lost ARP request would be sent again after a second, and hide the loss.
first_ping() {
	sysctl -qw "net.ipv4.neigh.$1.retrans_time_ms=60000" && ping -c 1 -W 30 "${@:2}"
}

peer_listens() {
	peer ". $SELFTESTS/lib/programs.sh; cm_listens $PORT"
}

rping_to_peer() {
	local options

	next_port
	options="-a $1 -p $PORT -C 10 -S 4096 -V"
	pair peer_listens "peer rping -s $options" "rping -c $options"
}

connects_to_peer() {
	next_port
	pair peer_listens "peer ib_end server $PEER_IB_ADDR $PORT" \
		"ib_end client $PEER_IB_ADDR $PORT there" >/tmp/reply
	expect_eq "$? $(</tmp/reply)" "0 there"
}

accepts_from_peer() {
	next_port
	pair "cm_listens $PORT" "ib_end server $IB_ADDR $PORT" \
		"peer ib_end client $IB_ADDR $PORT here" >/tmp/reply
	expect_eq "$? $(</tmp/reply)" "0 here"
}

# frame SLID CLAIMED REAL: the peer sends ib0 a datagram with these two lengths.
frame() {
	local qpn hex

	qpn=$(cut -d : -f 2-4 /sys/class/net/ib0/address | tr -d :)
	hex=$(printf 'ffffffffffff02000000000988b5%04x0011ffff%04x0000001000%s00000b1b%0*d' \
		"$1" "$2" "$qpn" $((2 * (44 + $3))) 0)
	peer "basenc -d --base16 <<<${hex^^} >/tmp/frame && socat -u /tmp/frame INTERFACE:eth0"
}

received() { cat /sys/class/net/ib0/statistics/rx_packets; }
has_received() { (($(received) >= $1)); }

# Frames stay in order, so the bad ones have been judged once the good one is in.
drops_bad_frames() {
	local before

	peer ip link set ib0 down || return
	before=$(received)
	frame 0x21 100 -30 && frame 0x21 100 99 && frame 0x21 100 101 && frame 0x21 3000 100 &&
		frame 0x11 100 100 && frame 0x21 100 100 &&
		wait_for 30 has_received $((before + 1)) && expect_eq "$(received)" $((before + 1))
}

ktap_case "an unknown type is refused" refuses "'roce'" lab-fabric rxe,roce
ktap_case "a missing driver is named" refuses "no siw" without_siw lab-fabric rxe,siw
ktap_case "a trunk with a small MTU is refused" refuses "Invalid param" \
	sh -c "modprobe ib_core && insmod $MODULES/ibsim.ko trunk=eth0"
CASE='' ktap_case "both guests get their devices and addresses" brings_up
ktap_case "the first ping on ib, of a whole MTU" first_ping "$IB_NETDEV" -M "do" -s 2016 "$PEER_IB_ADDR"
ktap_case "the first ping on rxe" first_ping "$RXE_NETDEV" "$PEER_RXE_ADDR"
ktap_case "the first ping on siw" first_ping "$SIW_NETDEV" "$PEER_SIW_ADDR"
ktap_case "IPv6 on ib, which needs multicast" ping -c 1 -W 30 "$PEER_IB_ADDR6"
ktap_case "rping on rxe" rping_to_peer "$PEER_RXE_ADDR"
ktap_case "rping on siw" rping_to_peer "$PEER_SIW_ADDR"
ktap_case "a connection to the peer on ib" connects_to_peer
ktap_case "a connection from the peer on ib" accepts_from_peer
ktap_case "the trunk drops frames with a wrong length or sender" drops_bad_frames
ktap_done

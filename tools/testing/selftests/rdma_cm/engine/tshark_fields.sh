# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For tshark_test.sh.

# decode PCAP: prints "RUN EXCHANGE MESSAGE FIELD VALUE OFFSET" for each field that tshark
# finds in a RoCE packet, with values in hex. Repeated packets add no lines.
#
# Ids and transaction ids are renamed by their order in the exchange, so that it still
# shows which message echoes which. PSNs are masked. Checksums and the flow's entropy
# (UDP source port and IPv6 flow label) are left out.
decode() {
	tshark -n -r "$1" -Y infiniband -T pdml | gawk -F '"' '
	function attribute(label,    n) {
		for (n = NF - 2; n > 0; n -= 2)
			if ($n == label)
				return $(n + 1)
	}

	# The name under which a field is printed, or "" for one that is not.
	function short_name(name) {
		if (name ~ /^infiniband\.(bth|bth\.psn|mad|smplid\.smpdata|invariant\.crc)$/)
			return ""
		if (sub(/^infiniband\./, "", name) || name ~ /^(eth|ip|ipv6)\.(src|dst)$/ ||
		    name ~ /\.(ttl|dsfield|hlim|tclass|dstport|length|malformed)$/)
			return name
	}

	function rename(kind, text,    key) {
		if (text ~ /^0*$/)
			return text
		key = run SUBSEP exchange SUBSEP kind
		if (!((key, text) in names))
			names[key, text] = "<" kind (++used[key]) ">"
		return names[key, text]
	}

	function is_id(offset) {
		return offset == 0 || (offset == 4 && message !~ /^(REQ|SIDR_RE.)$/)
	}

	# tshark names no field of an MRA or of SIDR, so these bytes are all there is of them.
	function mask_payload(hex,    psn, first, second) {
		psn = message == "REQ" ? 44 : message == "REP" ? 20 : 0
		if (psn)
			hex = substr(hex, 1, 2 * psn) "<psn>" substr(hex, 2 * psn + 7)
		first = rename("id", substr(hex, 1, 8))
		second = substr(hex, 9, 8)
		return first (is_id(4) ? rename("id", second) : second) substr(hex, 17)
	}

	function mask(name, text, offset) {
		if (name == "mad.data")
			return mask_payload(text)
		if (name == "mad.transactionid")
			return rename("tid", text)
		if (name ~ /startpsn$/)
			return "<psn>"
		return name ~ /^cm\./ && is_id(offset) ? rename("id", text) : text
	}

	BEGIN {
		split("REQ MRA REJ REP RTU DREQ DREP SIDR_REQ SIDR_REP", messages, " ")
	}

	$2 == "frame.time_epoch" {
		split(attribute(" show="), time, ".")
		run = time[1]
		exchange = time[2] / 1000
		count = 0
	}

	!($2 in short) {
		short[$2] = short_name($2)
	}

	name = short[$2] {
		field[++count] = name
		value[count] = tolower(attribute(" value="))
		position[count] = attribute(" pos=")
		if (name == "mad.attributeid")
			message = messages[strtonum("0x" value[count]) - 15]
		else if (name == "mad.data")
			payload = position[count]
	}

	$0 == "</packet>" {
		for (n = 1; n <= count; n++) {
			offset = position[n] - payload
			text = mask(field[n], value[n], offset)
			line = run " " exchange " " message " " field[n] " " text " " offset
			if (!seen[line]++)
				print line
		}
	}'
}

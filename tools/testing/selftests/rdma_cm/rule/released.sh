# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A rules file of the first release, and its listing. Every later release must load the one
# and print the other, so do not change them.

released_file() {
	cat <<-'END'
		# Storage
		rule flush
		rule add dst 192.0.2.0/24 port 4420 set connect-timeout 3000 keepalive 5000 tos 106
		rule add module nvmet-rdma set persist on	# starts before its address

		rdmacm rule add pref 5 uid 1000 port 7000-7099 set ack-timeout 14 min-rnr 12
		RULE Add SRC 2001:DB8::/32 dst 2001:db8:1::7 SET Dev Mlx5_0
		rule add src ::ffff:198.51.100.0/120 set persist OFF keepalive 0
		rule add port 1 set tos 1
		rule del port 1
	END
}

released_listing() {
	cat <<-'END'
		rule add pref 5 port 7000-7099 uid 1000 set ack-timeout 14 min-rnr 12 # 0 hits
		rule add pref 10 dst 192.0.2.0/24 port 4420 set connect-timeout 3000 keepalive 5000 tos 106 # 0 hits
		rule add pref 20 module nvmet_rdma set persist on # 0 hits
		rule add pref 30 src 2001:db8::/32 dst 2001:db8:1::7 set dev Mlx5_0 # 0 hits
		rule add pref 40 src 198.51.100.0/24 set keepalive 0 persist off # 0 hits
	END
}

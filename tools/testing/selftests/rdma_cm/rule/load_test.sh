#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The file in modprobe.d that has /etc/rdma/rdmacm.rules loaded with the module.
#
# lab: ours full apart reloads

. "$SELFTESTS/lib/ktap.sh"
. "$SELFTESTS/lib/programs.sh"
. "$SELFTESTS/lib/topo.sh"

rules=/etc/rdma/rdmacm.rules
hook=/lib/modprobe.d/rdma-cm-switch.conf
rule="rule add pref 10 port 9 set tos 8 # 0 hits"

has_rules() { expect_eq "$(rdmacm rule show)" "$1"; }
unload() { rmmod rdma_ucm rdma_cm; }

# The client's install line sees what its module would.
before_a_client() {
	echo "install rdma_ucm rdmacm rule show >/tmp/seen" >/lib/modprobe.d/client.conf &&
		unload && modprobe rdma_ucm && rm /lib/modprobe.d/client.conf &&
		expect_eq "$(</tmp/seen)" "$rule"
}

only_once() { modprobe rdma_ucm && has_rules "$rule"; }
hides_no_module() { modprobe --show-depends rdma_ucm | grep '^insmod .*/rdma_cm\.ko'; }

# librdmacm has the kernel run modprobe.
on_autoload() {
	make_devices rxe && modprobe -r rdma_ucm && [[ ! -d /sys/module/rdma_cm ]] &&
		rping_to "${IP4[rxe]}" && has_rules "$rule"
}

for_the_host() { unload && unshare --net modprobe rdma_ucm && has_rules "$rule"; }

# survives MESSAGE
survives() {
	unload && modprobe rdma_ucm && has_rules "" && dmesg | grep "$rules was not loaded: .*$1"
}

with_a_bad_line() { echo "rule add set tos 300" >>"$rules" && survives "$rules:2: tos must be"; }
with_a_stuck_file() { rm "$rules" && mkfifo "$rules" && survives "it took too long"; }

clean_up() {
	rm -rf "$rules" "$hook" /lib/modprobe.d/client.conf /usr/sbin/rdma-cm-switch /usr/local/bin/rdmacm \
		/run/rdma-cm-switch
	topo_cleanup
	lab-cm "$CM"
}

defer clean_up
install -D /src/scripts/rdma-cm-switch /usr/sbin/rdma-cm-switch &&
	install -D -m 644 "/src/scripts/package/${hook##*/}" "$hook" &&
	install -D "$(command -v rdmacm)" /usr/local/bin/rdmacm && mkdir -p "${rules%/*}" &&
	echo "rule add port 9 set tos 8" >"$rules" || exit
ktap_case "the rules are there before a client loads" before_a_client
ktap_case "the next modprobe does not add them again" only_once
ktap_case "an initramfs still finds rdma_cm" hides_no_module
ktap_case "an autoload after modprobe -r brings them back" on_autoload
ktap_case "they go to the host's namespace" for_the_host
ktap_case "a bad line is logged, and the module loads" with_a_bad_line
ktap_case "a file that blocks does not block the load" with_a_stuck_file
ktap_done

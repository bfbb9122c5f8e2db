#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Install as a user would, reboot, use, remove, reboot, and find stock back.
# "make test-install" starts this at each boot of a guest that keeps its root.
# Usage: user.sh deb|git

. "$SELFTESTS/lib/ktap.sh" >/dev/null
. "$SELFTESTS/clients/common.sh"
. "$SELFTESTS/clients/nvme.sh"
method=$1
state=/root/install.state
modules=/lib/modules/$(uname -r)
export PATH=/usr/lib/ccache:$PATH CCACHE_CONFIGPATH=/results/ccache.conf
# A user has neither, and with other flags ccache would find nothing.
unset KCPPFLAGS KBUILD_EXTRA_SYMBOLS

list_modules() { find "$modules/" -regex '.*/\(rdma_u?\|ib_\)cm\.ko.*' -exec md5sum {} + | sort; }

install_deb() { dpkg --install /results/rdma-cm-ng-{dkms,tools}_*.deb; }
remove_deb() { apt-get -y purge rdma-cm-ng-dkms rdma-cm-ng-tools; }
remove_git() { make -C /root/rdma-cm-ng uninstall && make -C /root/rdma-cm-ng/tools/rdma uninstall; }

install_git() {
	git config --global safe.directory '*' &&
		git clone -q file:///results/rdma-cm-ng.git /root/rdma-cm-ng &&
		make -C /root/rdma-cm-ng -j "$(nproc)" && make -C /root/rdma-cm-ng install &&
		make -C /root/rdma-cm-ng/tools/rdma install
}

# Under a vendor's stack the package says why, and installs no module.
refused_by_dkms() {
	local core=$modules/updates/ofed/ib_core.ko status
	install -D "$modules/kernel/drivers/infiniband/core/ib_core.ko" "$core" || return
	! install_deb >/tmp/output 2>&1 && grep -F "$core replaces" /tmp/output &&
		list_modules | diff /root/modules.before -
	status=$?
	cat /tmp/output
	rm -r "${core%/*}"
	return $status
}

# comes_from FOLDER: each loaded module has the build id of a file in it. With
# ENGINE=stock, which make and the package have seen too, ib_cm is always the kernel's.
comes_from() {
	local module folder file
	for module in rdma_cm rdma_ucm ib_cm; do
		folder=$1
		[[ $module:$ENGINE != ib_cm:stock ]] || folder=kernel
		file=$(find "$modules/$folder" -name "$module.ko*")
		xz -dcf "$file" >/tmp/module.ko || return
		objcopy -O binary -j .note.gnu.build-id /tmp/module.ko /tmp/note || return
		cmp /tmp/note "/sys/module/$module/notes/.note.gnu.build-id" || return
	done
}

by_modprobe() { lab-cm none && modprobe rdma_ucm && comes_from "$1"; }
by_switch() { rdma-cm-switch "$1" && comes_from "$2"; }

by_autoload() {
	lab-cm none && make_devices rxe && [[ ! -d /sys/module/rdma_cm ]] &&
		rping_to "${IP4[rxe]}" && comes_from "$1"
}

nvme_works() {
	modprobe -a nvmet-rdma nvme-rdma && nvme_round_trip rxe "${IP4[rxe]}" && comes_from updates
}

write_rules() { mkdir -p /etc/rdma && echo "rule add port 9 set tos 8" >/etc/rdma/rdmacm.rules; }

# has_rules PORTS: those of the rules, in their order.
has_rules() { expect_eq "$(rdmacm rule show | cut -d ' ' -f 6 | xargs)" "$1"; }
adds_a_rule() { has_rules 9 && rdmacm rule add port 7 set tos 4; }

left_nothing() {
	list_modules | diff /root/modules.before - && ! hash rdma-cm-switch &&
		! modprobe -c | grep rdma_cm_rules
}

tool_is_installed() {
	/usr/bin/env PATH=/usr/sbin:/usr/bin rdmacm --help &&
		dpkg -L rdma-cm-ng-tools | grep 'man./rdmacm' &&
		gcc -fsyntax-only -include rdma/rdma_cm_ext.h -include rdma/rdma_cm_netlink.h -xc /dev/null
}

reboot_into() {
	echo "phase=$1 ktap_count=$ktap_count ktap_failed=$ktap_failed" >"$state"
	sync
	busybox reboot -f
}

phase=fresh
# shellcheck source=/dev/null
[[ ! -e $state ]] || . "$state"
case $phase in
fresh)
	list_modules >/root/modules.before
	[[ $method != deb ]] || ktap_case "refuse a vendor's ib_core" refused_by_dkms
	ktap_case "install" "install_$method"
	write_rules
	reboot_into installed
	;;
installed)
	ktap_case "modprobe finds ours" by_modprobe updates
	ktap_case "modprobe has loaded the rules file" adds_a_rule
	ktap_case "switch to stock" by_switch stock kernel
	ktap_case "switch to ours" by_switch ours updates
	ktap_case "the switch has kept both rules" has_rules "9 7"
	ktap_case "librdmacm autoloads ours" by_autoload updates
	ktap_case "the autoload has loaded the rules file" has_rules 9
	ktap_case "NVMe-oF runs on ours" nvme_works
	[[ $method != deb ]] || ktap_case "the tool, its page and the headers" tool_is_installed
	ktap_case "remove" "remove_$method"
	reboot_into removed
	;;
removed)
	ktap_case "only stock's files remain" left_nothing
	ktap_case "modprobe finds stock" by_modprobe kernel
	ktap_case "librdmacm autoloads stock" by_autoload kernel
	ktap_done
	;;
esac

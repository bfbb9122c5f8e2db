#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The make targets for a kernel of one's own, in a fresh clone. Nothing is loaded.
# "make test-install" runs this with the lab's compiler, and $KDIR set.

. "$SELFTESTS/lib/ktap.sh"
CLONE=/tmp/clone
STAGE=/tmp/stage

# refuses WORDS SETTING...: a setting on the command line overrides the kernel's own.
refuses() {
	! make "${@:2}" >/tmp/output 2>&1 && grep -F "$1" /tmp/output && [[ -z $(find . -name '*.o') ]]
}

# This root has no /boot and no /lib/modules to read the layout from.
builds_without_layout() {
	make -j "$(nproc)" 2>&1 | tee /tmp/output
	((PIPESTATUS[0] == 0)) && grep -F "building without 'rdma resource show cm_id'" /tmp/output
}

staged() { (cd "$STAGE" && find . -type f -printf '%P\n' | sort | xargs); }

stages_modules() {
	local release dir

	release=$(modinfo -F vermagic drivers/infiniband/core/cma/rdma_cm.ko | cut -d ' ' -f 1)
	dir=lib/modules/$release/updates/rdma-cm-ng
	make install DESTDIR="$STAGE" PREFIX=/usr &&
		expect_eq "$(staged)" "$dir/rdma_cm.ko $dir/rdma_ucm.ko usr/sbin/rdma-cm-switch" &&
		make uninstall DESTDIR="$STAGE" PREFIX=/usr && expect_eq "$(staged)" ""
}

stages_tool() {
	make -j "$(nproc)" -C tools/rdma install DESTDIR="$STAGE" &&
		"$STAGE"/usr/local/bin/rdmacm explain &&
		[[ $(staged) == *include/rdma/rdma_cm_ext.h*man8/rdmacm.8* ]] &&
		make -C tools/rdma uninstall DESTDIR="$STAGE" && expect_eq "$(staged)" ""
}

builds_examples() {
	make -C tools/rdma/examples all kernel && [[ -x tools/rdma/examples/echo_rdma ]] &&
		modinfo -F depends tools/rdma/examples/kernel/echo_kclient.ko | grep rdma_cm
}

cleans_up() {
	expect_eq "$(git status --short)" "" && make -C tools/rdma/examples clean &&
		make -C tools/rdma clean && make clean && expect_eq "$(git status --short --ignored)" ""
}

git -c safe.directory='*' clone -q /results/rdma-cm-ng.git $CLONE && cd $CLONE || exit

ktap_case "refuses without headers" refuses "install its headers" KDIR=/nowhere
ktap_case "refuses an old kernel" refuses "needs 6.1 or later" VERSION=5
ktap_case "refuses a kernel with no CM" refuses "no RDMA CM" CONFIG_INFINIBAND_ADDR_TRANS=
ktap_case "refuses a built-in CM" refuses "CM built in" CONFIG_INFINIBAND=y
ktap_case "builds, and warns, without ib_core's layout" builds_without_layout
ktap_case "installs and uninstalls the modules under DESTDIR" stages_modules
ktap_case "installs and uninstalls the tool under DESTDIR" stages_tool
ktap_case "builds the examples" builds_examples
ktap_case "git ignores what is built, and clean removes it" cleans_up
ktap_done

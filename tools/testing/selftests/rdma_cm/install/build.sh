#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The make targets for a kernel of one's own, in a fresh clone. Nothing is loaded.
# "make test-install" runs this with the lab's compiler, and $KDIR and $STOCK set.
# $STOCK is the kernel's folder of modules.

. "$SELFTESTS/lib/ktap.sh"
CLONE=/tmp/clone
STAGE=/tmp/stage
CMA=drivers/infiniband/core/cma
ENGINE_DIR=drivers/infiniband/core/ibcm

# refuses WORDS SETTING...: a setting on the command line overrides the kernel's own.
refuses() {
	! make "${@:2}" >/tmp/output 2>&1 && grep -F "$1" /tmp/output && [[ -z $(find . -name '*.o') ]]
}

# refuses_a_vendor FOLDER: by our Makefile, by "make install", and by kbuild alone.
refuses_a_vendor() {
	local root=/tmp/vendor-$1 core
	core=$root/lib/modules/${STOCK##*/}/$1/ofed/ib_core.ko.xz
	install -D /dev/null "$core" &&
		refuses "$core replaces" INSTALL_MOD_PATH="$root" &&
		refuses "$core replaces" install DESTDIR="$root" &&
		refuses "$core replaces" -C "$KDIR" M="$PWD" INSTALL_MOD_PATH="$root" &&
		expect_eq "$(find "$root" -type f)" "$core"
}

build() { make -j "$(nproc)" "$@" 2>&1 | tee /tmp/output; ((PIPESTATUS[0] == 0)); }
compiled_nothing() { ! grep -E '^ *(CC|LD|MODPOST) ' /tmp/output; }
warned() { grep -F "building without 'rdma resource show cm_id'" /tmp/output; }

# This root has no /boot and no /lib/modules to read the layout from.
builds_without_layout() { build && warned && build && warned && compiled_nothing; }

follows_advice() {
	build IB_CORE_KO="$STOCK/kernel/drivers/infiniband/core/ib_core.ko" \
		VMLINUX="${KDIR%/*}/vmlinuz" && ! warned && grep "CC .*/id\.o" /tmp/output &&
		grep 'CMA_LAYOUT_KNOWN 1' "$CMA/cma_layout.h"
}

keeps_layout() { build && ! warned && ! grep GEN /tmp/output && compiled_nothing; }

# catches WORDS [SETTING...]: twice, leaving no module. Then the planted fault is taken out.
catches() {
	local try status=0
	for try in first second; do
		! build "${@:2}" && grep -F "$1" /tmp/output && [[ -z $(find . -name '*.ko') ]] ||
			! echo "the $try build" || status=1
	done
	git checkout -q . && touch "$CMA/qp.c" && build && return "$status"
}

catches_a_missing_export() {
	sed -i '/^EXPORT_SYMBOL(rdma_create_qp)/d' "$CMA/qp.c" &&
		catches "the kernel's exports rdma_create_qp, and ours does not"
}

catches_a_missing_engine_export() {
	sed -i '/^EXPORT_SYMBOL(ib_cm_notify)/d' "$ENGINE_DIR"/*.c &&
		catches "ib_cm: the kernel's exports ib_cm_notify, and ours does not"
}

# The generator's own CRCs are not the kernel's.
catches_a_wrong_crc() {
	echo '{ }' >scripts/kbuild/pin-crcs.awk && touch "$CMA/qp.c" && catches "rdma_create_qp has CRC"
}

catches_a_silent_generator() {
	touch "$CMA/qp.c" &&
		catches "no CRC was generated for rdma_create_qp" cmd_gensymtypes_c='false | cat'
}

staged() { (cd "$STAGE" && find . -type f -printf '%P\n' | sort | xargs); }

# The second install must take out the engine that the first one left.
stages_modules() {
	local release dir rest

	release=$(modinfo -F vermagic drivers/infiniband/core/cma/rdma_cm.ko | cut -d ' ' -f 1)
	dir=lib/modules/$release/updates/rdma-cm-ng
	rest="$dir/rdma_cm.ko $dir/rdma_ucm.ko usr/lib/modprobe.d/rdma-cm-switch.conf"
	rest+=" usr/sbin/rdma-cm-switch"
	make install DESTDIR="$STAGE" PREFIX=/usr && expect_eq "$(staged)" "$dir/ib_cm.ko $rest" &&
		make install DESTDIR="$STAGE" PREFIX=/usr ENGINE=stock &&
		expect_eq "$(staged)" "$rest" && ! grep -F /ib_cm Module.symvers &&
		make install DESTDIR="$STAGE" PREFIX=/usr ENGINE=ours &&
		expect_eq "$(staged)" "$dir/ib_cm.ko $rest" &&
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
ktap_case "refuses an unknown engine" refuses "ENGINE must be ours or stock" ENGINE=theirs
ktap_case "refuses an old kernel" refuses "needs 6.1 or later" VERSION=5
ktap_case "refuses a kernel with no CM" refuses "no RDMA CM" CONFIG_INFINIBAND_ADDR_TRANS=
ktap_case "refuses a built-in CM" refuses "CM built in" CONFIG_INFINIBAND=y
for folder in updates extra weak-updates; do
	ktap_case "refuses a vendor's ib_core in $folder" refuses_a_vendor $folder
done
ktap_case "builds once, and warns, without ib_core's layout" builds_without_layout
ktap_case "finds the layout at the next make once it can" follows_advice
ktap_case "does not seek a known layout again" keeps_layout
ktap_case "fails on a missing export" catches_a_missing_export
ktap_case "fails on an export that the engine lacks" catches_a_missing_engine_export
ktap_case "fails on a CRC that is not the kernel's" catches_a_wrong_crc
ktap_case "fails when the generator fails in a pipe" catches_a_silent_generator
ktap_case "installs and uninstalls the modules under DESTDIR" stages_modules
ktap_case "installs and uninstalls the tool under DESTDIR" stages_tool
ktap_case "builds the examples" builds_examples
ktap_case "git ignores what is built, and clean removes it" cleans_up
ktap_done

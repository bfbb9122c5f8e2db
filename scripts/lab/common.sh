# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Paths and helpers shared by the scripts that run on the host.

set -euo pipefail
export PATH=$PATH:/usr/sbin:/sbin

LAB=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
TOP=${LAB%/scripts/lab}
SELFTESTS=tools/testing/selftests/rdma_cm
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/rdma-cm-ng
QEMU=$CACHE/qemu
# A guest has no hardware for the drivers in these folders.
USELESS_MODULES=(sound drivers/{gpu,media,iio,comedi,staging,usb,hid,input,hwmon,platform}
	drivers/net/{wireless,ethernet,can,usb} drivers/infiniband/hw)

say() { echo "  [lab] $*" >&2; }
die() { echo "error: $*" >&2; exit 2; }

# select_kernel NAME|TREE. SERIES names the Debian source package, META the suffix of
# the meta-packages. TREE is set for a kernel of the user's own.
select_kernel() {
	export KERNEL=${1/#\~\//$HOME/}
	SUITE=bookworm SERIES=6.12 META=6.12-amd64 KNAME=$KERNEL TREE=''
	case $KERNEL in
	6.12 | debug | graft-m | graft-y) ;;
	6.1) SERIES=6.1 META=amd64 ;;
	7.3) SUITE=trixie SERIES=7.3 META=amd64/trixie-backports ;;
	*) select_tree ;;
	esac
	ROOT=$CACHE/root-$SUITE
	SOURCE=$CACHE/source-$SERIES
	KCACHE=$CACHE/kernel-$KNAME
	BUILD=$TOP/build/$KNAME${COVERAGE:+-gcov}
}

select_tree() {
	local hash
	[[ -d $KERNEL ]] ||
		die "KERNEL must be 6.1, 6.12, 7.3, debug or a built kernel tree, not '$KERNEL'"
	TREE=$(realpath "$KERNEL")
	KERNEL=$TREE
	hash=$(md5sum <<<"$TREE")
	KNAME=own-${hash::8}
	[[ -e $TREE/.config ]] ||
		die "$TREE has no .config; for a kernel built with O=, give that output folder"
	SERIES=$(sed -En 's/^# Linux.* ([0-9]+\.[0-9]+).* Kernel Configuration/\1/p' "$TREE/.config")
	# The guest must be able to run the build tools in the tree, which the host made.
	grep -qs '^12' /etc/debian_version || SUITE=trixie
}
select_kernel "${KERNEL:-6.12}"

# has_config OPTION: is it built in or a module in the selected kernel?
has_config() { grep -q "^CONFIG_$1=[ym]" "$KCACHE/build/.config"; }
is_slow() { has_config '\(KASAN\|PROVE_LOCKING\)'; }
# Has it what the tests that are marked "kernels=debug" need?
is_debug() { has_config KUNIT && has_config FAULT_INJECTION_STACKTRACE_FILTER; }

# The folder that the selected kernel's sources or headers are in.
kernel_source() { realpath -e "$KCACHE/build/source" 2>/dev/null || realpath "$KCACHE/build"; }

# cm_form: "apart" if ours stands beside stock; in a grafted tree "module" or "built-in".
cm_form() {
	if [[ ! -e $(kernel_source)/drivers/infiniband/core/cma/Kbuild ]]; then
		echo apart
	elif grep -q ^CONFIG_INFINIBAND=m "$KCACHE/build/.config"; then
		echo module
	else
		echo built-in
	fi
}

# find_engine CM WANTED: print which ib_cm goes under that CM. WANTED may be empty.
# A grafted tree has only one.
find_engine() {
	local engine=${1/none/ours}
	[[ $2 =~ ^(ours|stock|)$ ]] || die "ENGINE must be ours or stock, not '$2'"
	if [[ $(cm_form) != apart ]]; then
		engine=stock
		[[ ! -e $(kernel_source)/drivers/infiniband/core/ibcm/Kbuild ]] || engine=ours
		[[ ${2:-$engine} == "$engine" ]] || die "this grafted tree's ib_cm is $engine, not $2"
	fi
	echo "${2:-$engine}"
}

# lock PATH: serialise work on PATH until this script exits.
lock() {
	mkdir -p "$(dirname "$1")"
	exec 9>"$1.lock"
	flock -n 9 && return
	say "waiting for another process to finish ${1##*/}"
	flock 9
}

# step TITLE COMMAND...: show a sign of life, and the output only on failure.
step() {
	local title=$1 log pid start=$SECONDS next=30
	shift
	say "$title"
	log=$(mktemp)
	"$@" >"$log" 2>&1 &
	pid=$!
	while kill -0 "$pid" 2>/dev/null; do
		sleep 0.2
		((SECONDS - start >= next)) || continue
		say "  $next s: $(tail -n 1 "$log" | cut -c 1-70)"
		next=$((next + 30))
	done
	if ! wait "$pid"; then
		tail -n 40 "$log" >&2
		die "failed: $title (see $log)"
	fi
	rm -f "$log"
}

# words FILE...: the words of a list, without its comments.
words() { sed 's/#.*//' "$@" | { grep -o '[^[:space:]]\+' || true; } | sort -u; }

# Run a command as root, real or mapped, with private mounts.
as_root() {
	if ((EUID == 0)); then
		unshare --mount "$@"
	else
		unshare --map-auto --map-root-user --mount "$@"
	fi
}

# in_root [BWRAP OPTIONS] COMMAND...: run with the compiler and libraries of the
# guest's root, so that the result does not depend on the host's release.
in_root() {
	bwrap --die-with-parent --ro-bind "$ROOT/usr" /usr --ro-bind "$ROOT/etc" /etc \
		--ro-bind "$ROOT/var" /var --symlink usr/bin /bin --symlink usr/sbin /sbin \
		--symlink usr/lib /lib --symlink usr/lib64 /lib64 \
		--dev /dev --proc /proc --tmpfs /tmp --bind "$CACHE" /cache \
		--clearenv --setenv HOME /tmp --setenv LANG C.UTF-8 \
		--setenv CCACHE_DIR /cache/ccache \
		--setenv PATH /usr/lib/ccache:/usr/sbin:/usr/bin "$@"
}

# on_host [BWRAP OPTIONS] COMMAND...: the same with the host's compilers, for a tree
# that they built. Only the cache can be written.
on_host() {
	local dir binds=()
	for dir in /*; do
		[[ ! -d $dir || $dir =~ ^/(dev|proc|tmp|src|cache)$ ]] || binds+=(--ro-bind "$dir" "$dir")
	done
	bwrap --die-with-parent "${binds[@]}" --dev /dev --proc /proc --tmpfs /tmp \
		--ro-bind "$(kernel_source)"{,} --ro-bind "$TREE"{,} --bind "$CACHE" /cache \
		--clearenv --setenv HOME "$HOME" --setenv PATH "$PATH" --setenv LANG C.UTF-8 \
		--setenv CCACHE_DIR /cache/ccache "$@"
}

# root_apt ARGUMENTS...: apt-get in the guest's root, through the host's network.
root_apt() {
	cp -L /etc/resolv.conf /etc/hosts "$ROOT/etc/"
	# shellcheck disable=SC2016
	as_root sh -ec 'mount --rbind /dev "$0/dev"; mount --rbind /proc "$0/proc"
		exec chroot "$0" "$@"' "$ROOT" \
		env -u TMPDIR DEBIAN_FRONTEND=noninteractive LC_ALL=C \
		apt-get -y -o APT::Sandbox::User=root "$@"
}

# unpack_debs DIR PACKAGE...: download and unpack packages, without installing.
unpack_debs() {
	local dir=$1 deb tmp
	shift
	tmp=$(mktemp -d "$ROOT/var/tmp/debs.XXXXXX")
	in_root --bind "$tmp" /tmp --chdir /tmp --setenv http_proxy "${http_proxy:-}" \
		apt-get -o APT::Sandbox::User=root download "$@"
	mkdir -p "$dir"
	for deb in "$tmp"/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$dir"
	done
	rm -rf "$tmp"
}

# make_image DIR FILE: running guests keep the image that FILE replaces.
make_image() {
	local megabytes
	megabytes=$(as_root du -sm "$1" | cut -f 1)
	rm -f "$2.new"
	as_root mke2fs -q -t ext4 -O ^has_journal,^metadata_csum -b 4096 -i 8192 -d "$1" \
		"$2.new" "$((megabytes * 5 / 4 + 64))M"
	mv "$2.new" "$2"
}

pack_modules() {
	in_root depmod -b "/cache/kernel-$KNAME/fs" "$(<"$KCACHE/release")"
	make_image "$KCACHE/fs" "$KCACHE/fs.img"
}

list_sources() {
	cd "$TOP"
	if [[ -e .git ]]; then
		git -c safe.directory="$TOP" ls-files -co --exclude-standard
	else
		rsync -rn --out-format=%n --filter=':- .gitignore' . "$BUILD/none" | grep -v '/$'
	fi | while read -r file; do
		[[ ! -f $file ]] || echo "$file"
	done | sort -u
}

# Kbuild writes next to its sources, so each kernel gets a copy of them.
mirror_sources() {
	mkdir -p "$BUILD"
	touch "$BUILD/.sources"
	(list_sources) >"$BUILD/.sources.new"
	comm -23 "$BUILD/.sources" "$BUILD/.sources.new" | (cd "$BUILD" && xargs -r -d '\n' rm -f)
	mv "$BUILD/.sources.new" "$BUILD/.sources"
	rsync -pc --files-from="$BUILD/.sources" "$TOP" "$BUILD"
}

# run_logged RESULTS NAME COMMAND...: log one KTAP program for summarise.
run_logged() {
	local status=0
	echo "$2" >>"$1/expected"
	"${@:3}" | tee "$1/$2.log" || status=$?
	echo "$status" >"$1/$2.status"
}

# run_in_guest RESULTS NAME VM-ARGUMENTS...
run_in_guest() {
	run_logged "$1" "$2" "$LAB/vm" --no-build --timeout 7200 --out "$1/$2" --results "$1" "${@:3}"
}

#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""hotspots.py STACKS KALLSYMS: where the samples of "perf script -F tid,ip" fell.

perf report files every module under the kernel when it is given kallsyms, and
is slow in an emulated guest.
"""

import bisect
import sys
from collections import Counter

KERNEL_START = 1 << 63


def read_symbols(path: str) -> list[tuple[int, str, str]]:
    symbols = [(0, "user space", "")]
    with open(path, encoding="ascii") as lines:
        for address, kind, name, *module in map(str.split, lines):
            if kind in "tTwW" and int(address, 16) >= KERNEL_START:
                symbols.append((int(address, 16), "".join(module).strip("[]") or "vmlinux", name))
    return sorted(symbols)


def read_stacks(path: str) -> list[list[int]]:
    """Each sample's addresses, innermost first, except those of the idle task."""
    with open(path, encoding="ascii") as file:
        samples = [sample.split() for sample in file.read().split("\n\n")]
    return [[int(word, 16) for word in words[1:]] for words in samples
            if len(words) > 1 and words[0] != "0"]


def show(title: str, counts: Counter[str], total: int, lines: int) -> None:
    print(f"== {title}")
    for name, count in counts.most_common(lines):
        print(f"{count / total:7.1%}  {name}")


def main() -> None:
    stacks, symbols = read_stacks(sys.argv[1]), read_symbols(sys.argv[2])
    starts = [symbol[0] for symbol in symbols]
    modules: Counter[str] = Counter()
    callers: Counter[str] = Counter()
    own: Counter[str] = Counter()
    inclusive: Counter[str] = Counter()

    for stack in stacks:
        frames = [symbols[bisect.bisect(starts, address) - 1][1:] for address in stack]
        names = [f"{module:<12} {function}" for module, function in frames]
        modules[frames[0][0]] += 1
        callers[next((module for module, _ in frames if module not in ("vmlinux", "user space")),
                     "user space" if frames[0][0] == "user space" else "no module")] += 1
        own[names[0]] += 1
        inclusive.update(set(names))

    print(f"{len(stacks)} samples")
    show("By module, with the core kernel code that it calls", callers, len(stacks), 10)
    show("By module", modules, len(stacks), 10)
    show("By function", own, len(stacks), 80)
    show("By function, with its callees", inclusive, len(stacks), 150)


if __name__ == "__main__":
    main()

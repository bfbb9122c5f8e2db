# SPDX-License-Identifier: GPL-2.0
PROGS += bench/cm_bench bench/cm_bench_paths bench/cm_bench_leave

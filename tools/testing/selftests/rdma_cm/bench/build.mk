# SPDX-License-Identifier: GPL-2.0
PROGS += bench/cm_bench bench/cm_bench_paths bench/cm_bench_leave bench/cm_bench_destroy
$(OUTPUT)/bench/cm_bench_destroy: $(OUTPUT)/conn/stages.o

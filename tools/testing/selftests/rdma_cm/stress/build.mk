# SPDX-License-Identifier: GPL-2.0
$(basename $(wildcard stress/*_test.c)): LDLIBS += -lmnl

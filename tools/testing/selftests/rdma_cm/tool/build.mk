# SPDX-License-Identifier: GPL-2.0
$(basename $(wildcard tool/*_test.c)): LDLIBS += -ljson-c

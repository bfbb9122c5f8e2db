# SPDX-License-Identifier: GPL-2.0
ext/overflow_test: LDLIBS += -lmnl

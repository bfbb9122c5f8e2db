# SPDX-License-Identifier: GPL-2.0
ucma/discovery_test: LDLIBS += -lmnl

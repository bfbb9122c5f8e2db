# SPDX-License-Identifier: GPL-2.0
$(patsubst %.c,$(OUTPUT)/%,$(wildcard tool/*_test.c)): LDLIBS += -ljson-c
$(OUTPUT)/tool/reasons_test: $(OUTPUT)/engine/wire.o $(OUTPUT)/engine/text.o

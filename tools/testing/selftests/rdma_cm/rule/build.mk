# SPDX-License-Identifier: GPL-2.0
RULE_TESTS := $(patsubst %.c,$(OUTPUT)/%,$(wildcard rule/*_test.c))
$(RULE_TESTS): $(OUTPUT)/tool/tool.o
$(RULE_TESTS): LDLIBS += -ljson-c
$(OUTPUT)/rule/race_test: $(OUTPUT)/stress/stress.o

# SPDX-License-Identifier: GPL-2.0
PROGS += hardware/describe hardware/with_peer
$(OUTPUT)/hardware/with_peer: $(OUTPUT)/interop/end.o

ifneq ($(filter hardware/%,$(TESTS)),)
all: $(filter %_test,$(file <hardware/programs))
else ifneq ($(TESTS),)
UNWANTED += hardware/%
endif

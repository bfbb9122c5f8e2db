# SPDX-License-Identifier: GPL-2.0
#
# make [O=dir]        the two programs; echo_rdma needs librdmacm-dev
# make kernel [KDIR=] the kernel client, for the running kernel by default

O	?= .
KDIR	?= /lib/modules/$(shell uname -r)/build
CFLAGS	?= -O2 -g -Wall -Wextra

PROGS := $(O)/echo_socket $(O)/echo_rdma

all: $(PROGS)

$(O)/echo_rdma: LDLIBS += -lrdmacm -libverbs

$(PROGS): $(O)/%: %.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< $(LDLIBS)

kernel:
	$(MAKE) -C $(KDIR) M=$(CURDIR)/kernel modules

clean:
	$(RM) $(PROGS)
	test ! -e kernel/modules.order || $(MAKE) -C $(KDIR) M=$(CURDIR)/kernel clean

.PHONY: all kernel clean

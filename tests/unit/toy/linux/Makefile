# SPDX-License-Identifier: GPL-2.0
# A toy kernel that builds in a moment, with the targets that rxerace uses.
export srctree := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
export build := -rR -f $(srctree)/scripts/Makefile.build
modular := drivers/infiniband/core drivers/infiniband/ulp net/rds

ifdef O
bzImage:
	mkdir -p $(O)
	echo 'include $(CURDIR)/Makefile' > $(O)/Makefile
	$(MAKE) -C $(O) O= bzImage
modules olddefconfig: ;
else ifdef M
modules:
	$(MAKE) $(build) obj=$(M) src=$(M)
else
bzImage: kernel $(modular) scripts/basic/fixdep
	mkdir -p arch/x86/boot include/config
	cp kernel/m.o vmlinux
	cp kernel/m.o arch/x86/boot/bzImage
	echo 6.12.0 > include/config/kernel.release
	printf '%s\n' $(foreach dir,$(modular),$(dir)/$(notdir $(dir)).o) > modules.order
	touch modules.builtin modules.builtin.modinfo

kernel $(modular):
	mkdir -p $@
	$(MAKE) $(build) obj=$@ src=$(srctree)/$@

scripts/basic/fixdep:
	mkdir -p $(@D)
	touch $@

.PHONY: kernel $(modular)
endif

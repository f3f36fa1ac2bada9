# SPDX-License-Identifier: GPL-2.0
#
# Compiles a provider from its own object list, with glue.c. The Kbuild that
# includes this sets provider, provider-module and provider-src.
glue-src := $(src)/../device

include $(provider-src)/Makefile
objects := $($(provider-module)-y) $($(provider-module)-objs)
sources := $(addprefix $(provider-src)/,$(objects:.o=.c))
$(provider-module)-y += $(provider)_glue.o

# The provider's calls of these go to rxerace_NAME() in glue.c.
routed := ib_register_device ib_device_set_netdev ib_unregister_device_queued \
	  ib_unregister_driver rdma_link_register
ccflags-y += $(foreach name,$(routed),-D$(name)=rxerace_$(name))
CFLAGS_$(provider)_glue.o += $(addprefix -U,$(routed)) -I$(src)/.. -I$(obj)
# Reports name its files as they would in the stock module.
ccflags-y += -fmacro-prefix-map=$(provider-src)=drivers/infiniband/sw/$(provider)

$(addprefix $(obj)/,$(objects)): $(obj)/%.o: $(provider-src)/%.c FORCE
	$(call if_changed_rule,cc_o_c)

$(obj)/$(provider)_glue.o: $(glue-src)/glue.c $(obj)/ops.gen.h FORCE
	$(call if_changed_rule,cc_o_c)

quiet_cmd_ops = GEN     $@
      cmd_ops = $(AWK) -f $(real-prereqs) > $@

$(obj)/ops.gen.h: $(glue-src)/ops.awk $(sources) \
		  $(srctree)/include/rdma/ib_verbs.h FORCE
	$(call if_changed,ops)

targets += ops.gen.h

# SPDX-License-Identifier: GPL-2.0
# The program. Kbuild, beside this, builds the modules.

VERSION := 0.1.0
LIBRARIES := json-c libdw libelf libibverbs libmnl libxxhash

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wformat=2 \
	    -Wno-format-nonliteral -Wno-unused-parameter \
	    -Wno-missing-field-initializers
OWN_CPPFLAGS = -D_GNU_SOURCE -DRXERACE_VERSION='"$(VERSION)"' -Ictl -I. \
	       $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES)))
COMPILE = $(CC) -std=gnu11 $(OWN_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) -pthread
# Zydis has no pkg-config file.
LDLIBS = $(shell pkg-config --libs $(LIBRARIES)) -lZydis -lm

O ?= build
SOURCES := $(wildcard ctl/*/*.c vm/*/*.c)
OBJECTS := $(SOURCES:%.c=$(O)/obj/%.o)

all: $(O)/rxerace

$(O)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

# Symbols are bound at start, because an actor must not fault in the loader.
$(O)/rxerace: $(O)/obj/ctl/main.o $(OBJECTS)
	$(COMPILE) $(LDFLAGS) -Wl,-z,now -o $@ $^ $(LDLIBS)

# Unit tests run under the sanitizers, so they have objects of their own.
SANITIZE := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
UNIT_OBJECTS := $(SOURCES:%.c=$(O)/asan/%.o)
UNIT_TESTS := $(patsubst tests/%.c,$(O)/%,$(wildcard tests/unit/*.c))
PROGRAMS := $(patsubst tests/%.c,$(O)/%,$(wildcard tests/programs/*.c))

$(O)/asan/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(SANITIZE) -MMD -MP -c -o $@ $<

$(O)/unit/%: $(O)/asan/tests/unit/%.o $(UNIT_OBJECTS)
	@mkdir -p $(@D)
	$(COMPILE) $(SANITIZE) -o $@ $^ $(LDLIBS) -lcmocka

$(O)/programs/%: $(O)/obj/tests/programs/%.o $(OBJECTS)
	@mkdir -p $(@D)
	$(COMPILE) -o $@ $^ $(LDLIBS)

# libFuzzer is clang's, so these too have objects of their own.
FUZZ_CC ?= clang-19
FUZZERS := $(patsubst tests/%.c,$(O)/%,$(wildcard tests/fuzz/*.c))

$(O)/fuzz/%: CC = $(FUZZ_CC)

$(O)/fuzz/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(SANITIZE) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(FUZZERS): $(O)/fuzz/%: $(O)/fuzz/tests/fuzz/%.o $(SOURCES:%.c=$(O)/fuzz/%.o)
	$(COMPILE) $(SANITIZE) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)

BENCH_PROGRAMS := $(O)/stress $(O)/call-order

$(BENCH_PROGRAMS): $(O)/%: $(O)/obj/bench/%.o $(OBJECTS)
	$(COMPILE) -Wl,-z,now -o $@ $^ $(LDLIBS)

# The fuzzers are only compiled, so that every build shows if one has fallen behind.
programs: $(BENCH_PROGRAMS) $(O)/rxerace $(UNIT_TESTS) $(PROGRAMS) \
	  $(FUZZERS:$(O)/%=$(O)/obj/tests/%.o)

BUILD = $(MAKE) --no-print-directory -s -j$(shell nproc)

run:
	@scripts/install-packages run
	@$(BUILD) all
	$(O)/rxerace run --expect-bug resolve-addr-removal resolve-addr-removal-rds
	$(O)/rxerace run mcast-join-qkey mcast-join-removal

TIERS := stock
# These start first, so that no core is left idle at the end.
longest := $(patsubst %,tests/%.sh,guest races verdicts released controls)
tests-stock = $(longest) $(filter-out $(longest),$(wildcard tests/*.sh)) $(UNIT_TESTS)
tests-slow = $(wildcard tests/slow/*.sh)
tests-kasan = $(wildcard tests/kasan/*.sh)
tests-long = $(wildcard tests/long/*.sh)
packages-kasan := kernels
packages-long := kernels long
# Quick tests often wait for a guest's timers. Those of other tiers keep their cores busy.
TEST_JOBS ?= $(if $(filter-out stock,$(TIERS)),2,3)

test:
	@scripts/install-packages run test $(foreach tier,$(TIERS),$(packages-$(tier)))
	@$(BUILD) programs
	@scripts/kernel-source > /dev/null
	@TEST_JOBS=$(TEST_JOBS) tests/run.sh $(filter-out tests/lib.sh tests/run.sh, \
		$(foreach tier,$(TIERS),$(tests-$(tier))))

test-all:
	@$(MAKE) --no-print-directory test TIERS='stock slow kasan long'

BENCHMARKS := start commands repeat release reports traffic sweep scaling reliability order

bench:
	@scripts/install-packages run kernels bench
	@$(BUILD) all $(BENCH_PROGRAMS)
	@echo '| Figure | Measured | Baseline | Ratio | Goal |'
	@echo '|---|---|---|---|---|'
	@set -e; for name in $(BENCHMARKS); do bench/$$name.sh; done

lint:
	@scripts/install-packages run lint
	@$(BUILD) all
	@$(MAKE) --no-print-directory lint-only

# Apart, because make asks pkg-config before the first line of a recipe runs.
lint-only:
	@scripts/lint -std=gnu11 $(OWN_CPPFLAGS)

clean:
	rm -rf $(O)

-include $(wildcard $(O)/*/*/*.d $(O)/*/*/*/*.d)

.PHONY: all programs run test test-all bench lint lint-only clean
.SECONDARY:

include install.mk

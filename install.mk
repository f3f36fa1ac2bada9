# SPDX-License-Identifier: GPL-2.0
# Installing. The program looks for its data in ../share/rxerace, so the tree
# under PREFIX has one shape and can be moved.

PREFIX ?= /usr/local
INSTALL_PATH ?= $(O)/kselftest
SCDOC ?= scdoc

root = $(DESTDIR)$(PREFIX)
completion-file = $(root)/share/bash-completion/completions/rxerace

driver-files = Kbuild $(filter-out %.mod.c %.gen.h,$(wildcard \
	$(foreach name,Kbuild *.c *.h *.S *.awk *.mk,driver/$(name) driver/*/$(name))))
scenario-files = $(shell find $(wildcard tests/races tests/workloads) -type f)
data-files = $(driver-files) $(scenario-files) vm/objects.mk \
	     $(wildcard vm/config/* ci/*)
doc-files = $(wildcard README.md docs/*.md docs/operations/*.md)

# $(call copy,FILES,DIR) keeps each file's path, and whether it is a program.
copy = for file in $(1); do \
		if [ -x "$$file" ]; then mode=755; else mode=644; fi; \
		install -D -m $$mode "$$file" "$(2)/$$file" || exit; \
	done
# $(call remove,FILES,DIR) leaves whatever someone else has put there.
remove = [ ! -d "$(2)" ] || { (cd "$(2)" && rm -f $(1)) && \
	find "$(2)" -type d -empty -delete; }

$(O)/man/%: man/%.scd
	@mkdir -p $(@D)
	$(SCDOC) <$< >$@.new && mv $@.new $@

man: $(O)/man/rxerace.1 $(O)/man/rxerace-race.5

ifneq ($(shell command -v $(SCDOC)),)
install-man: man
	install -D -m 644 -t "$(root)/share/man/man1" $(O)/man/rxerace.1
	install -D -m 644 -t "$(root)/share/man/man5" $(O)/man/rxerace-race.5
else
install-man:
	@echo "$(SCDOC) is not installed, so the man pages are left out" >&2
endif

install: $(O)/rxerace install-man
	install -D -m 755 $(O)/rxerace "$(root)/bin/rxerace"
	install -D -m 644 completion/rxerace.bash "$(completion-file)"
	@$(call copy,$(data-files),$(root)/share/rxerace)
	@$(call copy,$(doc-files),$(root)/share/doc/rxerace)

uninstall:
	rm -f "$(root)/bin/rxerace" "$(completion-file)" \
		"$(root)/share/man/man1/rxerace.1" \
		"$(root)/share/man/man5/rxerace-race.5"
	@$(call remove,$(data-files),$(root)/share/rxerace)
	@$(call remove,$(doc-files),$(root)/share/doc/rxerace)

collection = $(INSTALL_PATH)/rxerace
module-dir = $(abspath $(O))/kselftest-modules
# A headers package has no selftests, but the tree around RXE_SRC may.
selftests = $(firstword $(wildcard $(addsuffix /tools/testing/selftests, \
	$(if $(KDIR),$(KDIR) $(KDIR)/source) $(RXE_SRC:=/../../../..))))

# In a fresh copy, so that no module of another kernel's is left to install.
# BTF would need pahole, and nothing here reads it.
kselftest-modules:
	rm -rf "$(module-dir)"
	@$(call copy,$(driver-files),$(module-dir))
	$(MAKE) -C "$(KDIR)" M="$(module-dir)" CONFIG_DEBUG_INFO_BTF_MODULES= \
		$(if $(RXE_SRC),RXE_SRC="$(abspath $(RXE_SRC))") modules

# kbuild gives O= a meaning of its own.
kselftest-modules: MAKEOVERRIDES := $(filter-out O=%,$(MAKEOVERRIDES))
unexport O

kselftest-install: $(O)/rxerace $(if $(KDIR),kselftest-modules)
	install -D -m 755 $(O)/rxerace "$(collection)/bin/rxerace"
	install -m 755 tests/kselftest/rxerace.sh "$(collection)"
	install -m 644 tests/kselftest/settings "$(collection)"
	install -m 644 vm/config/required.config "$(collection)/config"
	@$(call copy,$(scenario-files),$(collection)/share/rxerace)
	rm -f "$(collection)"/*.ko
	$(if $(KDIR),install -m 644 "$(module-dir)"/driver/*/*.ko "$(collection)")
	grep -qsx rxerace:rxerace.sh "$(INSTALL_PATH)/kselftest-list.txt" || \
		echo rxerace:rxerace.sh >>"$(INSTALL_PATH)/kselftest-list.txt"
	$(if $(selftests),[ -e "$(INSTALL_PATH)/run_kselftest.sh" ] || \
		cp -R $(selftests)/run_kselftest.sh $(selftests)/kselftest "$(INSTALL_PATH)")

.PHONY: man install install-man uninstall kselftest-modules kselftest-install

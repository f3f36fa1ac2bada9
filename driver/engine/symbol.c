// SPDX-License-Identifier: GPL-2.0
/*
 * Function names. A symbol is FUNCTION or MODULE:FUNCTION, and also stands for
 * the compiler's clones, such as FUNCTION.isra.0.
 */
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/rculist.h>

#include "init.h"
#include "probe.h"
#include "request.h"

/* Neither is exported. The second is missing before 6.1.60. */
static unsigned long lookup_name, each_match;

struct matches {
	unsigned int count;
	unsigned long address;
	char modules[2][MODULE_NAME_LEN];
};

static unsigned long address_by_kprobe(const char *name)
{
	struct kprobe kprobe = {
		.symbol_name = name,
		.flags = KPROBE_FLAG_DISABLED,
	};

	if (register_kprobe(&kprobe))
		return 0;
	unregister_kprobe(&kprobe);
	return (unsigned long)kprobe.addr;
}

int rxerace_symbols_init(void)
{
	lookup_name = address_by_kprobe("kallsyms_lookup_name");
	each_match = address_by_kprobe("kallsyms_on_each_match_symbol");
	return lookup_name ? 0 : -ENOENT;
}

/* The module after @module, round the kernel's list, whose head is no module. */
static struct module *next_module(struct module *module)
{
	struct list_head *node = &module->list;

	do
		node = rcu_dereference(list_next_rcu(node));
	while ((unsigned long)node < MODULES_VADDR);
	module = list_entry(node, struct module, list);
	return module == THIS_MODULE ? NULL : module;
}

/* Never finds the engine. The result is valid within the caller's RCU section. */
struct module *rxerace_find_module(const char *name)
{
	struct module *module = THIS_MODULE;

	while ((module = next_module(module)))
		if (module->state <= MODULE_STATE_COMING &&
		    !strcmp(module->name, name))
			break;
	return module;
}

static void add_match(struct matches *matches, unsigned long address,
		      const char *module)
{
	if (matches->count < ARRAY_SIZE(matches->modules))
		strscpy(matches->modules[matches->count], module,
			MODULE_NAME_LEN);
	matches->address = address;
	matches->count++;
}

static int add_vmlinux_match(void *matches, unsigned long address)
{
	add_match(matches, address, "vmlinux");
	return 0;
}

static void match_in_vmlinux(struct matches *matches, const char *name)
{
	unsigned long address;

	if (each_match) {
		rxerace_call_address(each_match,
				     (unsigned long)add_vmlinux_match,
				     (unsigned long)name,
				     (unsigned long)matches);
		return;
	}
	address = rxerace_call_address(lookup_name, (unsigned long)name, 0, 0);
	if (address && address < MODULES_VADDR)
		add_vmlinux_match(matches, address);
}

static void match_in_module(struct matches *matches, struct module *module,
			    const char *name)
{
	struct mod_kallsyms *table = rcu_dereference_raw(module->kallsyms);

	for (unsigned int i = 0; i < table->num_symtab; i++) {
		const Elf_Sym *sym = &table->symtab[i];

		if (sym->st_shndx != SHN_UNDEF &&
		    ELF_ST_TYPE(sym->st_info) == STT_FUNC &&
		    !strcmp(table->strtab + sym->st_name, name))
			add_match(matches, sym->st_value, module->name);
	}
}

static void match_name(struct matches *matches, const char *only,
		       const char *name)
{
	struct module *module = THIS_MODULE;

	if (!*only || !strcmp(only, "vmlinux"))
		match_in_vmlinux(matches, name);
	rcu_read_lock();
	while ((module = next_module(module)))
		if (module->state <= MODULE_STATE_COMING &&
		    (!*only || !strcmp(only, module->name)))
			match_in_module(matches, module, name);
	rcu_read_unlock();
}

/* Returns the function's name, and copies the module's, or "", to @module. */
static const char *split_symbol(const char *symbol, char *module)
{
	const char *colon = strchr(symbol, ':');

	module[0] = '\0';
	if (!colon)
		return symbol;
	strscpy(module, symbol,
		min_t(size_t, colon - symbol + 1, MODULE_NAME_LEN));
	return colon + 1;
}

/* Returns -EAGAIN if the symbol names a module that is not loaded. */
static int find_matches(struct request *req, const char *symbol,
			struct matches *matches)
{
	static const char *const clones[] = {
		"", ".isra.0", ".constprop.0", ".constprop.0.isra.0", ".part.0",
	};
	char module[MODULE_NAME_LEN], name[SYMBOL_SIZE + 32];
	const char *function = split_symbol(symbol, module);
	bool loaded;

	for (size_t i = 0; i < ARRAY_SIZE(clones); i++) {
		snprintf(name, sizeof(name), "%s%s", function, clones[i]);
		match_name(matches, module, name);
		if (matches->count)
			return 0;
	}

	rcu_read_lock();
	loaded = !*module || !strcmp(module, "vmlinux") ||
		 !strcmp(module, KBUILD_MODNAME) || rxerace_find_module(module);
	rcu_read_unlock();
	if (!loaded)
		return -EAGAIN;
	return rxerace_refuse(
		req, -ENOENT,
		"this kernel has no function '%s' (it may be inlined, or in a module that is not loaded)",
		symbol);
}

int rxerace_symbol_resolve(struct request *req, const char *symbol,
			   unsigned long *address)
{
	struct matches matches = {};
	int err;

	if (strstr(symbol, ".cold"))
		return rxerace_refuse(
			req, -EINVAL,
			"'%s' is part of a function, not an entry", symbol);
	err = find_matches(req, symbol, &matches);
	if (err)
		return err;
	if (matches.count > 1)
		return rxerace_refuse(
			req, -ENOTUNIQ,
			"'%s' is ambiguous: there is one in %s and one in %s",
			symbol, matches.modules[0], matches.modules[1]);
	*address = matches.address;
	return 0;
}

/* An ancestor may be ambiguous, or in a named module that loads later. */
int rxerace_symbol_check(struct request *req, const char *symbol)
{
	struct matches matches = {};
	int err = find_matches(req, symbol, &matches);

	return err == -EAGAIN ? 0 : err;
}

/* Any context. */
bool rxerace_returns_into(unsigned long return_address, const char *symbol)
{
	char found[KSYM_SYMBOL_LEN], module[MODULE_NAME_LEN];
	const char *function = split_symbol(symbol, module);
	size_t len = strcspn(function, ".");
	const char *tag;

	/* A call may be the last instruction of its function. */
	sprint_symbol_no_offset(found, return_address - 1);
	if (strcspn(found, ". ") != len || strncmp(found, function, len))
		return false;
	if (!*module)
		return true;
	tag = strchr(found, '[');
	if (!tag)
		return !strcmp(module, "vmlinux");
	len = strlen(module);
	return !strncmp(tag + 1, module, len) && tag[len + 1] == ']';
}

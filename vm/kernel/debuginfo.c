// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>

#include "vm/kernel/debuginfo.h"

/* @bias: what @module adds to the addresses in its DWARF. */
struct debuginfo {
	Dwfl *session;
	Dwfl_Module *module;
	Dwarf_Addr bias;
};

/* The usual callback would search the host, and ask a debuginfod server. */
static int find_no_other_file(Dwfl_Module *module, void **data,
			      const char *name, Dwarf_Addr base,
			      const char *file, const char *link, GElf_Word crc,
			      char **found)
{
	return -1;
}

struct debuginfo *debuginfo_open(const char *path)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = find_no_other_file,
		.section_address = dwfl_offline_section_address,
	};
	struct debuginfo *info = xzalloc(sizeof(*info));

	info->session = dwfl_begin(&callbacks);
	info->module = dwfl_report_offline(info->session, "", path, -1);
	if (info->module && !dwfl_report_end(info->session, NULL, NULL) &&
	    dwfl_module_getdwarf(info->module, &info->bias))
		return info;
	debuginfo_close(info);
	return NULL;
}

void debuginfo_close(struct debuginfo *info)
{
	if (info)
		dwfl_end(info->session);
	free(info);
}

static bool find_address(const struct debuginfo *info, const char *function,
			 uint64_t offset, Dwarf_Addr *address)
{
	int count = dwfl_module_getsymtab(info->module), matches = 0;
	bool is_inside = false;

	for (int i = 1; i < count; i++) {
		GElf_Addr start;
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(
			info->module, i, &symbol, &start, NULL, NULL, NULL);

		if (!name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC ||
		    !streq(name, function))
			continue;
		matches++;
		is_inside = offset < symbol.st_size;
		*address = start + offset - info->bias;
	}
	return matches == 1 && is_inside;
}

/* dwfl_module_addrdie() needs .debug_aranges, which clang does not write. */
static Dwarf_Die *find_unit(const struct debuginfo *info, Dwarf_Addr address)
{
	Dwarf_Die *unit = NULL;
	Dwarf_Addr bias;

	while ((unit = dwfl_module_nextcu(info->module, unit, &bias)))
		if (dwarf_haspc(unit, address) > 0)
			break;
	return unit;
}

/* Moves @scope to its child that holds @address, if it has one. */
static bool descend(Dwarf_Die *scope, Dwarf_Addr address)
{
	for (int end = dwarf_child(scope, scope); !end;
	     end = dwarf_siblingof(scope, scope))
		if (dwarf_haspc(scope, address) > 0)
			return true;
	return false;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
	return value;
}

/* An inlined function has the line of its call, which is its caller's line. */
static bool read_lines(Dwarf_Die *unit, Dwarf_Addr address,
		       struct source_lines *lines)
{
	Dwarf_Line *row = dwarf_getsrc_die(unit, address);
	struct source_line *last = vec_push(lines);
	Dwarf_Die scope = *unit;
	Dwarf_Files *files;

	if (!row || dwarf_getsrcfiles(unit, &files, NULL))
		return false;
	while (descend(&scope, address)) {
		if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
			continue;
		last->file = dwarf_filesrc(
			files, number_of(&scope, DW_AT_call_file), NULL, NULL);
		last->line = (int)number_of(&scope, DW_AT_call_line);
		if (!last->file)
			return false;
		last = vec_push(lines);
		last->function = dwarf_diename(&scope) ?: "??";
	}
	last->file = dwarf_linesrc(row, NULL, NULL);
	return last->file && !dwarf_lineno(row, &last->line);
}

bool debuginfo_find(struct debuginfo *info, const char *function,
		    uint64_t offset, struct source_lines *lines)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr address = 0;
	Dwarf_Die *unit;

	if (!find_address(info, function, offset, &address))
		return false;
	unit = find_unit(info, address);
	if (!unit)
		return false;
	lines->directory =
		dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute)) ?:
			"";
	return read_lines(unit, address, lines);
}

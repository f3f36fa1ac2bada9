// SPDX-License-Identifier: GPL-2.0
/*
 * A call to another file or section is known by its relocation. One between
 * static functions has none, so the instructions must be decoded.
 */
#include <Zydis/Decoder.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/file.h"
#include "vm/kernel/callgraph.h"
#include "vm/kernel/modfile.h"

/* Such a stub only restores some registers before it jumps back. */
#define STUB_BYTES 64

/* The providers' modules are searched too. */
static const char *const searched_modules[] = {
	"*/infiniband/core/*", "*/net/rds/*",	"*/nvme*rdma.ko*",
	"*/infiniband/ulp/*",  "*/rpcrdma.ko*", "*/smc.ko*",
	"*/ib_*.ko*",	       "*/rtrs-*",
};

/* Instrumentation and thunks, which no one would stop at. */
static const char *const ignored_callees[] = {
	"__fentry__", "__x86_*",   "__stack_chk*", "__asan_*",
	"__msan_*",   "__kasan_*", "__ubsan_*",	   "__SCT__*",
	"__fortify*", "rxerace_*", "__rxerace_*",  "*.cold*",
};

/* What runs only while a tracepoint is on, and our own glue. */
static const char *const untraced_functions[] = { "__traceiter_*",
						  "__probestub_*",
						  "rxerace_*" };

/* @name: it belongs to the ELF file, and is "" for a section's own symbol. */
struct symbol {
	const char *name;
	GElf_Sym elf;
};

struct symbols {
	struct symbol *v;
	size_t n;
};

/*
 * struct section - one that holds code
 * @stays: its code runs between the module's loading and its unloading
 * @starts: for each byte, the function that starts there, or NULL
 * @targets: for each byte, what a relative relocation there names, or NULL
 */
struct section {
	const uint8_t *code;
	size_t size;
	bool stays;
	const struct symbol **starts;
	const struct symbol **targets;
};

static struct caller *find_caller(const struct call_graph *graph,
				  const char *name)
{
	vec_for_each(caller, &graph->functions)
		if (streq(caller->name, name))
			return caller;
	return NULL;
}

/* A function's cold part counts as the function. */
static struct caller *add_caller(struct call_graph *graph, const char *symbol)
{
	size_t cold = ends_with(symbol, ".cold") ? strlen(".cold") : 0;
	__autofree char *name = xstrndup(symbol, strlen(symbol) - cold);
	struct caller *caller = find_caller(graph, name);

	if (!caller) {
		caller = vec_push(&graph->functions);
		caller->name = xstrdup(name);
	}
	return caller;
}

/* False if it is none that a task could be stopped at. */
static bool add_callee(struct caller *caller, const struct section *section,
		       const struct symbol *callee)
{
	if (callee && streq(callee->name, "__fentry__") && section->stays &&
	    !matches_any(untraced_functions, caller->name))
		caller->traceable = true;
	if (!callee || !*callee->name || streq(caller->name, callee->name) ||
	    matches_any(ignored_callees, callee->name))
		return false;
	strv_add_unique(&caller->callees, callee->name);
	return true;
}

/* Where the call or jump at @at goes, or NULL. */
static const struct symbol *target_of(const struct section *section, size_t at,
				      const ZydisDecodedInstruction *branch)
{
	size_t next = at + branch->length;
	size_t target = next + branch->raw.imm[0].value.s;

	for (size_t i = at; i < next; i++)
		if (section->targets[i])
			return section->targets[i];
	if (!branch->raw.imm[0].is_relative || target >= section->size)
		return NULL;
	return section->starts[target];
}

static size_t size_to_next(const struct section *section, size_t start)
{
	size_t end = start + 1;

	while (end < section->size && !section->starts[end])
		end++;
	return end - start;
}

/* The instruction @call is at @at, in the symbol @function. */
static void read_branch(struct caller *caller, const struct section *section,
			const struct symbol *function, size_t at,
			const ZydisDecodedInstruction *call)
{
	const struct symbol *callee = target_of(section, at, call);
	int64_t distance = call->raw.imm[0].value.s;
	struct branch branch = { at - function->elf.st_value };

	if (add_callee(caller, section, callee))
		branch.callee = xstrdup(callee->name);
	else if (!callee && call->mnemonic == ZYDIS_MNEMONIC_JMP &&
		 distance < 0)
		branch.target = branch.offset + call->length + distance;
	else
		return;
	if (streq(caller->name, function->name))
		*vec_push(&caller->branches) = branch;
	else
		free(branch.callee);
}

static void read_function(struct caller *caller, const struct section *section,
			  const struct symbol *function)
{
	size_t at = function->elf.st_value;
	size_t end = at + MIN(function->elf.st_size, section->size - at);
	ZydisDecodedInstruction next;
	ZydisDecoder decoder;

	if (streq(caller->name, function->name))
		caller->size = size_to_next(section, at);
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64,
			 ZYDIS_STACK_WIDTH_64);
	while (at < end) {
		ZyanStatus status = ZydisDecoderDecodeInstruction(
			&decoder, NULL, section->code + at, end - at, &next);

		/* Inline assembly may put data among the instructions. */
		if (ZYAN_FAILED(status)) {
			at++;
			continue;
		}
		if (next.mnemonic == ZYDIS_MNEMONIC_CALL ||
		    next.mnemonic == ZYDIS_MNEMONIC_JMP)
			read_branch(caller, section, function, at, &next);
		at += next.length;
	}
}

static void read_code(struct call_graph *graph, const struct section *section)
{
	for (size_t at = 0; at < section->size; at++) {
		const struct symbol *function = section->starts[at];

		if (function)
			read_function(add_caller(graph, function->name),
				      section, function);
	}
}

/* The next section of @type after @scn, which is NULL to find the first. */
static Elf_Scn *next_section(Elf *elf, Elf_Scn *scn, GElf_Word type,
			     GElf_Shdr *header)
{
	while ((scn = elf_nextscn(elf, scn)))
		if (gelf_getshdr(scn, header) && header->sh_type == type)
			break;
	return scn;
}

static void read_symbols(Elf *elf, struct symbols *symbols)
{
	GElf_Shdr header;
	Elf_Scn *table = next_section(elf, NULL, SHT_SYMTAB, &header);
	GElf_Sym symbol;

	if (!table)
		return;
	for (int i = 0; gelf_getsym(elf_getdata(table, NULL), i, &symbol); i++)
		*vec_push(symbols) = (struct symbol){
			elf_strptr(elf, header.sh_link, symbol.st_name) ?: "",
			symbol,
		};
}

/* Of two names for one function, the global one, or else the first in order. */
static bool is_better_name(const struct symbol *new, const struct symbol *old)
{
	bool is_local = GELF_ST_BIND(new->elf.st_info) == STB_LOCAL;

	if (is_local != (GELF_ST_BIND(old->elf.st_info) == STB_LOCAL))
		return !is_local;
	return strcmp(new->name, old->name) < 0;
}

static void mark_starts(struct section *section, size_t index,
			const struct symbols *symbols)
{
	vec_for_each(symbol, symbols) {
		size_t at = symbol->elf.st_value;

		if (GELF_ST_TYPE(symbol->elf.st_info) == STT_FUNC &&
		    symbol->elf.st_shndx == index && at < section->size &&
		    (!section->starts[at] ||
		     is_better_name(symbol, section->starts[at])))
			section->starts[at] = symbol;
	}
}

static void mark_targets(struct section *section, Elf_Data *relocations,
			 const struct symbols *symbols)
{
	GElf_Rela rela;

	for (int i = 0; gelf_getrela(relocations, i, &rela); i++) {
		size_t type = GELF_R_TYPE(rela.r_info);
		size_t symbol = GELF_R_SYM(rela.r_info);

		if ((type == R_X86_64_PLT32 || type == R_X86_64_PC32) &&
		    rela.r_offset < section->size && symbol < symbols->n)
			section->targets[rela.r_offset] = &symbols->v[symbol];
	}
}

static bool stays(Elf *elf, Elf_Scn *scn)
{
	const char *name = NULL;
	GElf_Shdr header;
	size_t names;

	if (!elf_getshdrstrndx(elf, &names) && gelf_getshdr(scn, &header))
		name = elf_strptr(elf, names, header.sh_name);
	return name && !skip_prefix(name, ".init") &&
	       !skip_prefix(name, ".exit");
}

static void read_section(struct call_graph *graph, Elf *elf, Elf_Scn *scn,
			 const struct symbols *symbols)
{
	const Elf_Data *data = elf_getdata(scn, NULL);
	struct section section = {};
	GElf_Shdr header;

	if (!data || !data->d_size)
		return;
	section.stays = stays(elf, scn);
	section.code = data->d_buf;
	section.size = data->d_size;
	section.starts = xzalloc(section.size * sizeof(*section.starts));
	section.targets = xzalloc(section.size * sizeof(*section.targets));
	mark_starts(&section, elf_ndxscn(scn), symbols);
	for (Elf_Scn *rela = NULL;
	     (rela = next_section(elf, rela, SHT_RELA, &header));)
		if (header.sh_info == elf_ndxscn(scn))
			mark_targets(&section, elf_getdata(rela, NULL),
				     symbols);
	read_code(graph, &section);
	free(section.starts);
	free(section.targets);
}

static void read_graph(struct call_graph *graph, struct buf *contents)
{
	struct symbols symbols = {};
	GElf_Shdr header;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_memory(contents->data, contents->len);
	read_symbols(elf, &symbols);
	for (Elf_Scn *scn = NULL;
	     (scn = next_section(elf, scn, SHT_PROGBITS, &header));)
		if (header.sh_flags & SHF_EXECINSTR)
			read_section(graph, elf, scn, &symbols);
	free(symbols.v);
	elf_end(elf);
}

static bool is_searched(const char *path)
{
	return provider_at(path) || matches_any(searched_modules, path);
}

/* The guest's path of the RDMA module @name, or NULL. Caller frees. */
static char *find_searched(const struct kernel *kernel, const char *name)
{
	__autostrv struct strv paths = {};

	list_modules(kernel, &paths);
	strv_for_each(path, &paths) {
		__autofree char *other = module_name(*path);

		if (streq(other, name) && is_searched(*path))
			return xstrdup(*path);
	}
	return NULL;
}

bool module_is_of_stack(const struct kernel *kernel, const char *name)
{
	__autofree char *path = find_searched(kernel, name);

	return path;
}

int call_graph_of(struct call_graph *graph, const struct kernel *kernel,
		  const char *module)
{
	__autofree char *path = find_searched(kernel, module);
	__autofree char *file = path ? module_file(kernel, path) : NULL;
	__autobuf struct buf contents = {};

	if (!file)
		return fail("this kernel has no RDMA module '%s'", module);
	if (read_module(file, &contents))
		return -1;
	read_graph(graph, &contents);
	graph->module = xstrdup(module);
	return 0;
}

/* Leaves @graph empty if the module at the guest's @path lacks @function. */
static bool read_if_defined(struct call_graph *graph,
			    const struct kernel *kernel, const char *path,
			    const char *function)
{
	__autofree char *file = module_file(kernel, path);
	__autobuf struct buf contents = {};

	if (read_module(file, &contents) ||
	    !memmem(buf_str(&contents), contents.len, function,
		    strlen(function) + 1))
		return false;
	read_graph(graph, &contents);
	if (!find_caller(graph, function)) {
		call_graph_free(graph);
		return false;
	}
	graph->module =
		xstrndup(base_name(path), strcspn(base_name(path), "."));
	return true;
}

int call_graph_around(struct call_graph *graph, const struct kernel *kernel,
		      const char *function)
{
	__autostrv struct strv paths = {};

	if (list_modules(kernel, &paths))
		return -1;
	strv_for_each(path, &paths)
		if (is_searched(*path) &&
		    read_if_defined(graph, kernel, *path, function))
			return 0;
	return fail(
		"no RDMA module of this kernel has a function '%s'; it may be inlined or built in",
		function);
}

const struct strv *call_graph_callees(const struct call_graph *graph,
				      const char *function)
{
	const struct caller *caller = find_caller(graph, function);
	static const struct strv none;

	return caller ? &caller->callees : &none;
}

/* A sanitizer's report and a warning's trap are out of line, and then jump back. */
static size_t offset_in_line(const struct caller *caller, size_t offset)
{
	vec_for_each(branch, &caller->branches)
		if (branch->offset >= offset)
			return !branch->callee && branch->offset - offset <
							  STUB_BYTES ?
				       branch->target :
				       offset;
	return offset;
}

void call_graph_before(const struct call_graph *graph, const char *function,
		       size_t offset, size_t size, size_t count,
		       struct strv *callees)
{
	const struct caller *caller = find_caller(graph, function);
	size_t limit = callees->n + count;

	if (!caller || caller->size != size)
		return;
	offset = offset_in_line(caller, offset);
	for (size_t i = caller->branches.n; i-- && callees->n < limit;) {
		const struct branch *branch = &caller->branches.v[i];

		if (branch->callee && branch->offset < offset)
			strv_add_unique(callees, branch->callee);
	}
}

void call_graph_free(struct call_graph *graph)
{
	vec_for_each(caller, &graph->functions) {
		vec_for_each(branch, &caller->branches)
			free(branch->callee);
		free(caller->branches.v);
		free(caller->name);
		strv_free(&caller->callees);
	}
	free(graph->functions.v);
	free(graph->module);
	*graph = (struct call_graph){};
}

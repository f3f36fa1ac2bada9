// SPDX-License-Identifier: GPL-2.0
/*
 * File and line for the frames of a report. The kernel's decode_stacktrace.sh
 * reads the symbol table again for each frame, which takes many seconds.
 */
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/debuginfo.h"
#include "vm/kernel/modfile.h"
#include "vm/kernel/tree.h"

#define FRAME \
	"([A-Za-z_][A-Za-z0-9_.]*)\\+0x([0-9a-f]+)/0x[0-9a-f]+( \\[([A-Za-z0-9_]+))?"
#define TRAP "(WARNING:.*|kernel BUG at) ([^ ]+\\.[chS]):([0-9]+)"
#define MAX_FRAMES 64

/* @module: "" for the kernel itself. @info: NULL if it has no debug info. */
struct binary {
	char *module;
	struct debuginfo *info;
};

/*
 * struct symboliser - the state of one text
 * @trap_file: with @trap_line, where the kernel says that a WARN() or BUG() is.
 *	It is set from the line that says so, until that trap's "RIP:" line.
 */
struct symboliser {
	const struct kernel *kernel;
	regex_t frame;
	regex_t trap;
	struct strv modules;
	VEC(struct binary) binaries;
	int frames;
	char *trap_file;
	int trap_line;
	struct buf out;
};

/* The file that the guest ran. The engine is in no index. */
static char *binary_path(struct symboliser *s, const char *module)
{
	if (!*module)
		return tree_join(s->kernel->dir, "vmlinux");
	if (!s->modules.n)
		list_modules(s->kernel, &s->modules);
	strv_for_each(path, &s->modules) {
		__autofree char *name = module_name(*path);

		if (streq(name, module))
			return module_file(s->kernel, *path);
	}
	return xasprintf("%s/%s.ko", s->kernel->modules, module);
}

static struct debuginfo *load(struct symboliser *s, const char *module)
{
	__autofree char *path = NULL;
	struct binary *binary;

	vec_for_each(known, &s->binaries)
		if (streq(known->module, module))
			return known->info;
	path = binary_path(s, module);
	binary = vec_push(&s->binaries);
	binary->module = xstrdup(module);
	binary->info = debuginfo_open(path);
	return binary->info;
}

/* The longest end of @path that is a file under one of @tops, or NULL. */
static const char *end_under(const char *const *tops, const char *path)
{
	while (*path) {
		for (const char *const *top = tops; *top; top++) {
			__autofree char *file = tree_join(*top, path);

			if (file_exists(file))
				return path;
		}
		path = strchrnul(path, '/');
		path += !!*path;
	}
	return NULL;
}

/*
 * The compiler may have read a file in a shadow, in a package of headers, or on
 * another machine. Its name in the kernel's source is what is left without that
 * place. A patch's new files and the generated ones are not in the source.
 */
static char *source_path(const struct kernel *kernel, const char *directory,
			 const char *file)
{
	__autofree char *whole = tree_join(*file == '/' ? "" : directory, file);
	__autofree char *path = tree_normalise(whole);
	const char *ours = strstr(path, DRIVER_DIR "/driver/");
	const char *found;

	if (ours)
		return xstrdup(ours + strlen(DRIVER_DIR "/"));
	found = end_under(ARGV(kernel->source, kernel->overlay.dir), path) ?:
			end_under(ARGV(kernel->kdir), path);
	return xstrdup(found ?: base_name(path));
}

/* Each inlined function gets a line above the frame, but not above a header. */
static void put_frame(struct symboliser *s, const char *line, int indent,
		      const struct source_lines *lines)
{
	bool is_header = strstr(line, "WARNING:") || strstr(line, "BUG:");

	for (size_t i = is_header ? 1 : lines->n; i--;) {
		const struct source_line *at = &lines->v[i];
		__autofree char *file =
			source_path(s->kernel, lines->directory, at->file);

		if (at->function)
			buf_printf(&s->out, "%.*s%s %s:%d [inline]\n", indent,
				   line, at->function, file, at->line);
		else
			buf_printf(&s->out, "%s %s:%d\n", line, file, at->line);
	}
}

static char *matched_text(const char *line, const regmatch_t *match)
{
	if (match->rm_so < 0)
		return xstrdup("");
	return xstrndup(line + match->rm_so, match->rm_eo - match->rm_so);
}

static bool symbolise_frame(struct symboliser *s, const char *line,
			    const regmatch_t *match)
{
	__autofree char *function = matched_text(line, &match[1]);
	__autofree char *module = matched_text(line, &match[4]);
	uint64_t offset = strtoull(line + match[2].rm_so, NULL, 16);
	bool is_exact = strstr(line, "RIP:") || strstr(line, "WARNING:");
	struct debuginfo *info = load(s, module);
	struct source_lines lines = {};
	bool found;

	/* Any other frame is a return address, which is just past its call. */
	if (offset && !is_exact)
		offset--;
	found = info && debuginfo_find(info, function, offset, &lines);
	/*
	 * Many kernels write the trap as ".byte", and then the assembler gives
	 * it no row in the line table: it would get the line of the code before.
	 */
	if (found && is_exact && s->trap_file) {
		lines.v[lines.n - 1].file = s->trap_file;
		lines.v[lines.n - 1].line = s->trap_line;
	}
	if (found)
		put_frame(s, line, match[0].rm_so, &lines);
	free(lines.v);
	return found;
}

static void forget_trap(struct symboliser *s)
{
	free(s->trap_file);
	s->trap_file = NULL;
}

static void symbolise_line(struct symboliser *s, const char *line)
{
	regmatch_t match[5];

	if (!regexec(&s->trap, line, ARRAY_SIZE(match), match, 0)) {
		forget_trap(s);
		s->trap_file = matched_text(line, &match[2]);
		s->trap_line = (int)strtol(line + match[3].rm_so, NULL, 10);
	}
	if (strstr(line, " ? ") ||
	    regexec(&s->frame, line, ARRAY_SIZE(match), match, 0) ||
	    s->frames++ >= MAX_FRAMES || !symbolise_frame(s, line, match))
		buf_printf(&s->out, "%s\n", line);
	if (strstr(line, "RIP:") || strstr(line, "Call Trace:"))
		forget_trap(s);
}

char *symbolise(const struct kernel *kernel, const char *text)
{
	struct symboliser s = { .kernel = kernel };
	__autostrv struct strv lines = {};

	if (regcomp(&s.frame, FRAME, REG_EXTENDED) ||
	    regcomp(&s.trap, TRAP, REG_EXTENDED))
		return xstrdup(text);
	strv_split(&lines, text, "\n");
	strv_for_each(line, &lines)
		symbolise_line(&s, *line);
	vec_for_each(binary, &s.binaries) {
		free(binary->module);
		debuginfo_close(binary->info);
	}
	free(s.binaries.v);
	strv_free(&s.modules);
	forget_trap(&s);
	regfree(&s.frame);
	regfree(&s.trap);
	return buf_take(&s.out);
}

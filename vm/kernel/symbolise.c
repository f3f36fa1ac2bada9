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
#include "vm/kernel/kernel.h"

#define FRAME \
	"([A-Za-z_][A-Za-z0-9_.]*)\\+0x([0-9a-f]+)/0x[0-9a-f]+( \\[([a-z0-9_]+))?"
#define MAX_FRAMES 64

struct object_file {
	char *module;
	char *path;
	struct buf symbols;
};

struct symboliser {
	const struct kernel *kernel;
	VEC(struct object_file) files;
	int frames;
};

static char *module_path(const struct kernel *kernel, const char *module)
{
	__autobuf struct buf path = {};

	if (!*module)
		return xasprintf("%s/vmlinux", kernel->dir);
	capture(ARGV("modinfo", "-b", kernel->dir, "-k", kernel->release, "-n",
		     module),
		&path);
	if (path.len)
		path.data[strcspn(path.data, "\n")] = '\0';
	return modules_override(kernel, path.len ? path.data : module);
}

static const struct object_file *load(struct symboliser *s, const char *module)
{
	struct object_file *file;

	vec_for_each(known, &s->files)
		if (streq(known->module, module))
			return known;
	file = vec_push(&s->files);
	file->module = xstrdup(module);
	file->path = module_path(s->kernel, module);
	/* Debian's own files have no debug info. */
	if ((!*s->kernel->package || s->kernel->build ||
	     skip_prefix(file->path, s->kernel->modules)) &&
	    file_exists(file->path))
		capture(ARGV("objdump", "-t", file->path), &file->symbols);
	return file;
}

/* The kernel's own layout, without the directory that it was built in. */
static const char *tree_path(const char *path)
{
	static const char *const tops[] = {
		"/driver/", "/arch/",	"/drivers/",  "/include/", "/net/",
		"/kernel/", "/block/",	"/fs/",	      "/mm/",	   "/lib/",
		"/init/",   "/crypto/", "/security/",
	};
	const char *start = path, *best = NULL;

	for (const char *at = path; (at = strstr(at, "/../")); at++)
		start = at + 3;
	if (start == path && strstr(path, "/rxerace/"))
		start = strstr(path, "/rxerace/");
	for (size_t i = 0; i < ARRAY_SIZE(tops); i++) {
		const char *found = strstr(start, tops[i]);

		if (found && (!best || found < best))
			best = found;
	}
	return best ? best + 1 : path;
}

/* A line of "objdump -t" is ADDRESS FLAGS F SECTION<tab>SIZE NAME. */
static void look_up(const struct object_file *file, const char *function,
		    unsigned long long offset, struct strv *places)
{
	__autofree char *ending = xasprintf(" %s\n", function);
	const char *symbols = buf_str(&file->symbols);
	const char *line = strstr(symbols, ending), *section;
	__autofree char *address = NULL;
	__autofree char *name = NULL;
	__autobuf struct buf output = {};

	if (!line || strstr(line + 1, ending))
		return;
	while (line > symbols && line[-1] != '\n')
		line--;
	section = strstr(line, " F .");
	if (!section || section > strchr(line, '\n'))
		return;
	address = xasprintf("%llx", strtoull(line, NULL, 16) + offset);
	name = xasprintf("--section=%.*s", (int)strcspn(section + 3, "\t"),
			 section + 3);
	capture(ARGV("addr2line", "-fi", "-e", file->path, address,
		     *file->module ? name : NULL),
		&output);
	strv_split(places, buf_str(&output), "\n");
}

/* addr2line gives a name and a place for each level of inlining. */
static void put_frame(struct buf *out, const char *line, size_t indent,
		      const struct strv *places)
{
	for (size_t i = 0; i + 1 < places->n; i += 2) {
		const char *place = tree_path(places->v[i + 1]);
		int len = (int)strcspn(place, " ");

		if (*place == '?')
			break;
		if (i + 2 == places->n) {
			buf_printf(out, "%s %.*s\n", line, len, place);
			return;
		}
		if (!strstr(line, "WARNING:") && !strstr(line, "BUG:"))
			buf_printf(out, "%.*s%s %.*s [inline]\n", (int)indent,
				   line, places->v[i], len, place);
	}
	buf_printf(out, "%s\n", line);
}

static void symbolise_line(struct symboliser *s, const regex_t *frame,
			   const char *line, struct buf *out)
{
	__autostrv struct strv places = {};
	regmatch_t match[5] = {};

	if (!strstr(line, " ? ") && !regexec(frame, line, 5, match, 0) &&
	    s->frames++ < MAX_FRAMES) {
		__autofree char *function = xstrndup(
			line + match[1].rm_so, match[1].rm_eo - match[1].rm_so);
		__autofree char *module = xstrndup(
			match[4].rm_so < 0 ? "" : line + match[4].rm_so,
			match[4].rm_eo - match[4].rm_so);
		unsigned long long offset =
			strtoull(line + match[2].rm_so, NULL, 16);
		bool is_return = offset && !strstr(line, "RIP:") &&
				 !strstr(line, "WARNING:");

		look_up(load(s, module), function, offset - is_return, &places);
	}
	put_frame(out, line, match[0].rm_so, &places);
}

char *symbolise(const struct kernel *kernel, const char *text)
{
	struct symboliser s = { .kernel = kernel };
	__autostrv struct strv lines = {};
	struct buf out = {};
	regex_t frame;

	if (regcomp(&frame, FRAME, REG_EXTENDED))
		return xstrdup(text);
	strv_split(&lines, text, "\n");
	strv_for_each(line, &lines)
		symbolise_line(&s, &frame, *line, &out);
	regfree(&frame);
	vec_for_each(file, &s.files) {
		free(file->module);
		free(file->path);
		buf_free(&file->symbols);
	}
	free(s.files.v);
	return buf_take(&out);
}

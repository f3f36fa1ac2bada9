// SPDX-License-Identifier: GPL-2.0
/* The folder of --out: the suite in several forms, and a folder for each result. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "render/render.h"
#include "util/file.h"

/*
 * Lists the inputs that a folder holds copies of. Their names vary, so this is
 * how a later run tells them from a user's files, and how "merge" finds them.
 */
#define MANIFEST "inputs.txt"

/*
 * struct folder - one result's folder, while it is written
 * @options: those that its repeat.sh must repeat
 * @inputs: what goes into its manifest
 * @command: the arguments of "rxerace run" in its repeat.sh
 * @err: a write failed, so the others are not tried
 */
struct folder {
	const struct options *options;
	char *dir;
	struct strv inputs;
	struct buf command;
	int err;
};

static void free_folder(struct folder *folder)
{
	free(folder->dir);
	strv_free(&folder->inputs);
	buf_free(&folder->command);
}

static char *folder_path(const char *top, const struct result *result)
{
	__autofree char *name = result_name(result);

	return xasprintf("%s/%s", top, name);
}

static int save(const char *dir, const char *name, const char *text)
{
	__autofree char *path = xasprintf("%s/%s", dir, name);

	return write_text(path, text);
}

static int save_rendered(const char *dir, const char *name,
			 void (*render)(struct buf *, const struct result *),
			 const struct result *result)
{
	__autobuf struct buf text = {};

	render(&text, result);
	return save(dir, name, buf_str(&text));
}

static bool stays_inside(const char *name)
{
	__autostrv struct strv parts = {};

	strv_split(&parts, name, "/");
	return *name != '/' && !strv_has(&parts, "..");
}

static void read_manifest(struct strv *inputs, const char *dir)
{
	__autofree char *path = xasprintf("%s/" MANIFEST, dir);
	__autostrv struct strv lines = {};
	__autobuf struct buf text = {};

	try_read_file(path, &text);
	strv_split(&lines, buf_str(&text), "\n");
	strv_for_each(line, &lines)
		if (stays_inside(*line))
			strv_add(inputs, *line);
}

static void write_input(struct folder *folder, const char *name,
			const char *text, mode_t mode)
{
	__autofree char *path = xasprintf("%s/%s", folder->dir, name);

	strv_add(&folder->inputs, name);
	folder->err = folder->err ?: write_file(path, text, strlen(text), mode);
}

static void copy_input(struct folder *folder, const char *name,
		       const char *from)
{
	__autofree char *path = xasprintf("%s/%s", folder->dir, name);

	strv_add(&folder->inputs, name);
	folder->err = folder->err ?: copy_file(from, path);
}

/* This comes last, because the old copies may be this run's inputs. */
static int replace_manifest(const struct folder *folder)
{
	__autofree char *patches = xasprintf("%s/patches", folder->dir);
	__autofree char *text = strv_join(&folder->inputs, "\n");
	__autostrv struct strv old = {};

	read_manifest(&old, folder->dir);
	strv_for_each(name, &old) {
		__autofree char *path = xasprintf("%s/%s", folder->dir, *name);

		if (!strv_has(&folder->inputs, *name) && !unlink(path) &&
		    skip_prefix(*name, "patches/"))
			rmdir(patches);
	}
	return save(folder->dir, MANIFEST, text);
}

static int finish_folder(const struct folder *folder,
			 const struct result *result)
{
	const struct run *run = result->run;
	const char *dir = folder->dir;

	if (folder->err || replace_manifest(folder) ||
	    save(dir, "console.log", run->console ?: run->log) ||
	    save_rendered(dir, "transcript.txt", render_transcript, result) ||
	    save_rendered(dir, "trace.json", render_perfetto, result))
		return -1;
	return save_rendered(dir, "timeline.html", render_timeline, result);
}

/* @value may be NULL. */
static void add_option(struct folder *folder, const char *option,
		       const char *value)
{
	buf_printf(&folder->command, "\t--%s ", option);
	if (value) {
		put_quoted(&folder->command, value);
		buf_puts(&folder->command, " ");
	}
	buf_puts(&folder->command, "\\\n");
}

static void add_number(struct folder *folder, const char *option,
		       long long value)
{
	buf_printf(&folder->command, "\t--%s %lld \\\n", option, value);
}

static void add_path(struct folder *folder, const char *before,
		     const char *name)
{
	buf_printf(&folder->command, "\t%s\"$here\"/", before);
	put_quoted(&folder->command, name);
	buf_puts(&folder->command, " \\\n");
}

static void add_patches(struct folder *folder, const struct strv *patches)
{
	for (size_t i = 0; i < patches->n; i++) {
		__autofree char *name = xasprintf("patches/%02zu-%s", i + 1,
						  base_name(patches->v[i]));

		if (file_exists(patches->v[i]))
			copy_input(folder, name, patches->v[i]);
		add_path(folder, "--patch ", name);
	}
}

/* With no kernel to say which patches it took, the options must. */
static void add_wanted_patches(struct folder *folder,
			       const struct scenario *scenario)
{
	__autofree char *unfix = scenario_sibling(scenario, "unfix.patch");

	if (folder->options->unfix)
		add_option(folder, "unfix", NULL);
	if (folder->options->unfix && file_exists(unfix))
		copy_input(folder, base_name(unfix), unfix);
	add_patches(folder, &folder->options->patches);
}

/* "verify" and "auto" choose a flavor that the options do not name. */
static void add_kernel(struct folder *folder, const struct kernel *kernel)
{
	const struct kernel_options *options = &folder->options->kernel;
	__autofree char *tree = kernel && *kernel->package ?
					NULL :
					realpath(options->name, NULL);
	int flavor = kernel && kernel->build &&
				     (kernel->build->tiny ||
				      folder->options->auto_flavor) ?
			     (int)kernel->flavor :
			     options->flavor;

	add_option(folder, "kernel", tree ?: options->name);
	if (flavor != NONE)
		add_option(folder, "flavor", flavor_names[flavor]);
	if (options->config && file_exists(options->config))
		copy_input(folder, "given.config", options->config);
	if (options->config)
		add_path(folder, "--config ", "given.config");
	if (options->stock_rxe)
		add_option(folder, "stock-rxe", NULL);
	if (kernel)
		write_input(folder, "kernel.config", buf_str(&kernel->config),
			    0666);
}

static void add_machine(struct folder *folder)
{
	add_number(folder, "cpus", folder->options->machine.cpus);
	if (folder->options->machine.tcg == TCG_MULTI)
		add_option(folder, "tcg", "multi");
	if (folder->options->machine.append)
		add_option(folder, "append", folder->options->machine.append);
	if (folder->options->machine.cold)
		add_option(folder, "cold", NULL);
}

/* A scenario finds the files that it needs beside itself. */
static void add_scenario(struct folder *folder, const struct scenario *scenario)
{
	__autofree char *name = xasprintf("%s.race", scenario->name);
	__autofree char *dir = dir_name(scenario->path);

	vec_for_each(need, &scenario->needs) {
		__autofree char *path = NULL;

		if (need->kind != NEED_FILE || !stays_inside(need->name))
			continue;
		path = xasprintf("%s/%s", dir, need->name);
		if (file_exists(path) && !is_directory(path))
			copy_input(folder, need->name, path);
	}
	write_input(folder, name, scenario->text, 0666);
	add_path(folder, "", name);
}

static void write_script(struct folder *folder)
{
	static const char head[] =
		"#!/bin/sh\n"
		"# Repeats this run from the copies here. It takes more options.\n"
		"here=$(CDPATH='' cd -- \"$(dirname -- \"$0\")\" && pwd) || exit 2\n"
		"exec \"${RXERACE:-rxerace}\" run \\\n";
	__autofree char *script =
		xasprintf("%s%s\t\"$@\"\n", head, folder->command.data);

	write_input(folder, "repeat.sh", script, 0777);
}

int out_save_result(const struct options *options, const struct result *result,
		    const struct scenario *scenario,
		    const struct kernel *kernel)
{
	__cleanup(free_folder) struct folder folder = { options };

	folder.dir = folder_path(options->out, result);
	if (options->here) {
		add_option(&folder, "here", NULL);
	} else {
		add_kernel(&folder, kernel);
		add_machine(&folder);
	}
	if (kernel)
		add_patches(&folder, &kernel->patches);
	else
		add_wanted_patches(&folder, scenario);
	add_number(&folder, "timeout", options->machine.timeout);
	add_number(&folder, "repeat",
		   options->repeat ? options->repeat : (result->runs ?: 1));
	add_scenario(&folder, scenario);
	write_script(&folder);
	return finish_folder(&folder, result);
}

int out_copy_result(const char *top, const struct result *result,
		    const char *from)
{
	__autofree char *source = from ? folder_path(from, result) : NULL;
	__cleanup(free_folder) struct folder folder = {};
	__autostrv struct strv inputs = {};

	folder.dir = folder_path(top, result);
	if (source)
		read_manifest(&inputs, source);
	strv_for_each(name, &inputs) {
		__autofree char *path = xasprintf("%s/%s", source, *name);

		if (file_exists(path))
			copy_input(&folder, *name, path);
	}
	return finish_folder(&folder, result);
}

int out_save_suite(const char *dir, const struct suite *suite)
{
	static const struct {
		const char *name, *format;
	} files[] = {
		{ "results.json", "json" },
		{ "results.ktap", "ktap" },
		{ "results.xml", "junit" },
	};
	__autobuf struct buf index = {};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		__autobuf struct buf text = {};

		render_suite(&text, files[i].format, suite);
		if (save(dir, files[i].name, text.data))
			return -1;
	}
	render_index(&index, suite);
	return save(dir, "index.html", index.data);
}

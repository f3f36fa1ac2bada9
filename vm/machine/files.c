// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/machine/files.h"
#include "vm/machine/pack.h"

/* The kernel reads this much of a script to find its interpreter. */
#define HEAD_BYTES 256

void list_libraries(const char *program, struct strv *libraries)
{
	__autostrv struct strv words = {};
	__autobuf struct buf output = {};

	capture(ARGV("ldd", program), &output);
	strv_split(&words, buf_str(&output), " \t\n");
	strv_for_each(word, &words)
		if (**word == '/' && file_exists(*word))
			strv_add_unique(libraries, *word);
}

char *verbs_directory(void)
{
	Dl_info verbs = { .dli_fname = "" };

	dladdr(dlsym(RTLD_DEFAULT, "ibv_get_device_list"), &verbs);
	return dir_name(verbs.dli_fname);
}

char *find_beside_verbs(const char *pattern)
{
	__autofree char *dir = verbs_directory();
	__autofree char *whole = xasprintf("%s/%s", dir, pattern);
	glob_t found;
	char *path;

	if (glob(whole, 0, NULL, &found))
		return NULL;
	path = xstrdup(found.gl_pathv[0]);
	globfree(&found);
	return path;
}

char *find_verbs_driver(const char *link_type)
{
	__autofree char *pattern =
		xasprintf("libibverbs/lib%s-rdmav*.so", link_type);

	return find_beside_verbs(pattern);
}

/*
 * Links are not resolved: the guest has no link from /bin to /usr/bin, so a
 * file must be at the very path that will be asked for.
 */
static char *find_beside(const char *dir, const char *name)
{
	char *path = *name == '/' ? xstrdup(name) :
				    xasprintf("%s/%s", dir, name);

	if (file_exists(path))
		return path;
	free(path);
	return NULL;
}

static char *find_in_path(const char *name)
{
	__autofree char *path = strchr(name, '/') ? NULL : find_program(name);
	__autofree char *here = getcwd(NULL, 0);

	return path ? find_beside(here ?: "", path) : NULL;
}

/* What env runs, given the words of a #! line; or NULL. */
static const char *program_of_env(const struct strv *words)
{
	if (!streq(base_name(words->v[0]), "env"))
		return NULL;
	for (size_t i = 1; i < words->n; i++) {
		const char *word = words->v[i];

		word = skip_prefix(word, "-S") ?: word;
		if (streq(word, "-u") || streq(word, "-C"))
			i++;
		else if (*word && *word != '-' && !strchr(word, '='))
			return word;
	}
	return NULL;
}

static int add_interpreter(struct strv *files, const char *script,
			   const char *name, const char *path)
{
	if (!path)
		return fail_at(script, 1,
			       "its interpreter, '%s', is not on this host",
			       name);
	if (is_directory(path) || access(path, X_OK))
		return fail_at(script, 1,
			       "its interpreter, '%s', is not a program", name);
	strv_add_unique(files, path);
	return 0;
}

static int add_interpreters(struct strv *files, const char *dir,
			    const char *script, const char *line)
{
	__autostrv struct strv words = {};
	__autofree char *first = NULL;
	__autofree char *second = NULL;
	const char *name;

	if (strchr(line, '\r'))
		return fail_at(
			script, 1,
			"the #! line ends in CRLF, so Linux cannot find the interpreter; save the file with LF line ends");
	strv_split(&words, line, " \t");
	if (!words.n)
		return fail_at(script, 1, "the #! line names no interpreter");
	first = find_beside(dir, words.v[0]);
	if (add_interpreter(files, script, words.v[0], first))
		return -1;
	name = program_of_env(&words);
	if (!name)
		return 0;
	second = strchr(name, '/') ? find_beside(dir, name) :
				     find_in_path(name);
	return add_interpreter(files, script, name, second);
}

static int add_needs_of(struct host_files *found, const char *dir,
			const char *path)
{
	/* Opening a FIFO must not wait. It is refused when it is packed. */
	__autoclose int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char head[HEAD_BYTES + 1] = "";
	const char *line;

	if (fd < 0 || pread(fd, head, HEAD_BYTES, 0) < 0)
		return 0;
	head[strcspn(head, "\n")] = '\0';
	if (skip_prefix(head, "\177ELF"))
		list_libraries(path, &found->libraries);
	line = skip_prefix(head, "#!");
	/* Data may start with those two characters as well. */
	if (!line || (access(path, X_OK) && line[strspn(line, " \t")] != '/'))
		return 0;
	return add_interpreters(&found->files, dir, path, line);
}

int host_files_find(struct host_files *found, const struct scenario *scenario)
{
	__autofree char *dir = scenario_directory(scenario);

	vec_for_each(need, &scenario->needs) {
		__autofree char *path = NULL;

		if (need->kind == NEED_FILE)
			path = find_beside(dir, need->name) ?:
				       find_in_path(need->name);
		if (path)
			strv_add_unique(&found->files, path);
	}
	/* The list grows meanwhile, and an interpreter may be a script too. */
	for (size_t i = 0; i < found->files.n; i++)
		if (add_needs_of(found, dir, found->files.v[i]))
			return -1;
	return 0;
}

void host_files_free(struct host_files *found)
{
	strv_free(&found->files);
	strv_free(&found->libraries);
}

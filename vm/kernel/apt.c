// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/apt.h"
#include "vm/kernel/cache.h"

#define SOURCE_LINE "deb [arch=amd64 signed-by=" APT_KEYRING "] %s %s main\n"

static char *state_dir(enum apt_suites suites)
{
	return cache_path("apt/%s", suites == APT_STABLE ? "stable" : "newest");
}

/* The address that the host's apt has for the archive with this label. */
static char *find_mirror(const char *variable, const char *label)
{
	__autofree char *filter = xasprintf("Label: %s", label);
	const char *chosen = getenv(variable);
	__autobuf struct buf found = {};

	if (chosen && *chosen)
		return xstrdup(chosen);
	capture(ARGV("apt-get", "indextargets", "--format", "$(REPO_URI)",
		     filter),
		&found);
	if (found.len)
		return xstrndup(found.data, strcspn(found.data, "\n"));
	return NULL;
}

char *apt_mirror(void)
{
	return find_mirror("RXERACE_MIRROR", "Debian");
}

static int write_sources(enum apt_suites suites, const char *dir)
{
	__autofree char *path = xasprintf("%s/sources.list", dir);
	__autofree char *main = apt_mirror();
	__autofree char *security =
		find_mirror("RXERACE_SECURITY_MIRROR", "Debian-Security");
	__autobuf struct buf sources = {};
	size_t len;

	if (!main)
		return fail(
			"the host's apt knows no Debian mirror. Run 'apt-get update', set RXERACE_MIRROR, or use --kernel PATH.");
	len = strlen(main) - ends_with(main, "/");
	if (!security)
		security = xasprintf("%.*s-security", (int)len, main);
	if (suites == APT_STABLE) {
		buf_printf(&sources, SOURCE_LINE, main, "bookworm");
		buf_printf(&sources, SOURCE_LINE, security,
			   "bookworm-security");
	} else {
		buf_printf(&sources, SOURCE_LINE, main, "unstable");
		buf_printf(&sources, SOURCE_LINE, main, "experimental");
	}
	return write_text(path, sources.data);
}

/* The host's proxy settings apply. Its sources, pins and hooks do not. */
static int write_settings(const char *dir)
{
	__autofree char *path = xasprintf("%s/apt.conf", dir);
	__autofree char *lists = xasprintf("%s/lists/partial", dir);
	__autofree char *text = xasprintf(
		"Dir::Etc::SourceList \"%1$s/sources.list\";\n"
		"Dir::Etc::SourceParts \"/dev/null\";\n"
		"Dir::Etc::Preferences \"/dev/null\";\n"
		"Dir::Etc::PreferencesParts \"/dev/null\";\n"
		"Dir::State::Lists \"%1$s/lists\";\n"
		"Dir::State::status \"/dev/null\";\n"
		"Dir::Cache \"%1$s\";\n"
		"Dir::Cache::pkgcache \"pkgcache.bin\";\n"
		"Acquire::Languages \"none\";\n"
		"Acquire::IndexTargets::deb::DEP-11::DefaultEnabled \"false\";\n"
		"Acquire::http::Timeout \"30\";\n"
		"APT::Architecture \"amd64\";\n"
		"APT::Sandbox::User \"root\";\n"
		"#clear APT::Update;\n"
		"APT::Update::Error-Mode \"any\";\n",
		dir);

	return make_directories(lists) ?: write_text(path, text);
}

static int apt(enum apt_suites suites, const char *const *args,
	       struct command command)
{
	__autofree char *dir = state_dir(suites);
	__autostrv struct strv argv = {};

	add_args(&argv, ARGV(args[0], "-q", "-c"));
	strv_addf(&argv, "%s/apt.conf", dir);
	add_args(&argv, args + 1);
	command.argv = (const char *const *)argv.v;
	return command_run(&command);
}

static int update(enum apt_suites suites)
{
	__autofree char *dir = state_dir(suites);
	__autofree char *program = find_program("apt-get");
	struct command how = { .doing = "reading Debian's package lists" };
	static bool updated[APT_NEWEST + 1];

	if (updated[suites])
		return 0;
	if (!program || !file_exists(APT_KEYRING))
		return fail(
			"Debian's kernels need apt-get and debian-archive-keyring. On other systems, use --kernel PATH.");
	if (write_sources(suites, dir) || write_settings(dir))
		return -1;
	if (apt(suites, ARGV("apt-get", "update"), how))
		return fail(
			"cannot reach the Debian mirror in %s/sources.list. RXERACE_MIRROR and RXERACE_SECURITY_MIRROR choose others.",
			dir);
	updated[suites] = true;
	return 0;
}

static int locked_apt(enum apt_suites suites, const char *const *args,
		      struct command command)
{
	__autofree char *dir = state_dir(suites);
	__autoclose int lock = -1;

	cache_hold(dir);
	lock = cache_lock(dir);
	if (lock < 0 || cache_need_space("Debian's package lists", 200))
		return -1;
	return update(suites) ?: apt(suites, args, command);
}

int apt_query(enum apt_suites suites, const char *const *args,
	      struct buf *output)
{
	return locked_apt(suites, args, (struct command){ .output = output });
}

int apt_unpack(enum apt_suites suites, const struct strv *packages,
	       const char *dir)
{
	__autofree char *doing = xasprintf("downloading %s", packages->v[0]);
	struct command how = { .dir = dir, .doing = doing };
	__autostrv struct strv args = {};
	__autostrv struct strv files = {};

	add_args(&args, ARGV("apt-get", "download"));
	strv_add_all(&args, packages);
	if (locked_apt(suites, (const char *const *)args.v, how))
		return fail(
			"if the archive no longer has that version, run 'rxerace cache update'");
	list_directory(&files, dir, ".deb");
	strv_for_each(file, &files) {
		__autofree char *path = xasprintf("%s/%s", dir, *file);

		if (run_announced(ARGV("dpkg-deb", "-x", path, dir),
				  "unpacking %s", *file) ||
		    remove_tree(path))
			return -1;
	}
	return 0;
}

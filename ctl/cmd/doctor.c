// SPDX-License-Identifier: GPL-2.0
/* rxerace doctor */
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "util/file.h"
#include "vm/kernel/cache.h"
#include "vm/kernel/mirror.h"
#include "vm/kernel/signature.h"
#include "vm/machine/files.h"

#define ROW "%-24s %-17s %-8s %s\n"
/* A saved guest, and on the first run a kernel and its source too. */
#define WARM_CACHE_MB 1200
#define COLD_CACHE_MB 3200

enum family {
	DEBIAN,
	FEDORA,
	ARCH,
	OTHER
};

static const struct {
	const char *id;
	const char *install;
} families[OTHER] = {
	[DEBIAN] = { "debian", "sudo apt-get install" },
	[FEDORA] = { "fedora", "sudo dnf install" },
	[ARCH] = { "arch", "sudo pacman -S --needed" },
};

enum purpose {
	RUNNING,
	FETCHING,
	BUILDING,
	KMSAN,
	SPEED,
	PURPOSES
};

static const char *const purposes[PURPOSES] = {
	[RUNNING] = "running",
	[FETCHING] = "Debian's kernels",
	[BUILDING] = "building kernels",
	[KMSAN] = "KMSAN",
	[SPEED] = "speed",
};

static bool has_program(const char *name, struct buf *note)
{
	__autofree char *path = find_program(name);

	buf_puts(note, path ?: "");
	return path;
}

static bool has_file(const char *path, struct buf *note)
{
	if (!file_exists(path))
		return false;
	buf_puts(note, path);
	return true;
}

static bool has_qemu(const char *name, struct buf *note)
{
	const char *chosen = getenv("RXERACE_QEMU");

	if (!chosen)
		return has_program(name, note);
	buf_puts(note, "RXERACE_QEMU: ");
	if (!strchr(chosen, '/'))
		return has_program(chosen, note);
	buf_puts(note, chosen);
	return !access(chosen, X_OK) && !is_directory(chosen);
}

static bool has_header(const char *name, struct buf *note)
{
	__autofree char *path = xasprintf("/usr/include/%s", name);

	return has_file(path, note);
}

static bool has_keyring(const char *name, struct buf *note)
{
	return has_file(debian_keyring(), note);
}

static bool has_verbs_driver(const char *link_type, struct buf *note)
{
	__autofree char *path = find_verbs_driver(link_type);

	buf_puts(note, path ?: "");
	return path;
}

/* A build takes every LLVM tool from the version of the newest linker. */
static bool has_llvm_tool(const char *name, struct buf *note)
{
	int version = newest_llvm();
	__autofree char *tool = xasprintf("%s-%d", name, version);

	if (!version)
		return has_program(name, note);
	if (has_program(tool, note))
		return true;
	buf_printf(note, "%s must go with ld.lld-%d", tool, version);
	return false;
}

/* The address is not shown, since it may hold a password. */
static bool has_mirror(const char *name, struct buf *note)
{
	const char *mirror = mirror_address(MIRROR_MAIN);

	if (!mirror)
		buf_puts(
			note,
			"on Debian run 'apt-get update'; elsewhere set RXERACE_MIRROR");
	else if (env_setting("RXERACE_MIRROR"))
		buf_puts(note, "from RXERACE_MIRROR");
	else
		buf_puts(note, "from apt's sources");
	return mirror;
}

static bool has_kvm(const char *name, struct buf *note)
{
	if (kvm_unusable())
		buf_printf(note, "%s, so guests are emulated", kvm_unusable());
	return !kvm_unusable();
}

static bool debian_kernel_is_cached(void)
{
	__autofree char *versions = cache_path("versions");
	__autostrv struct strv dirs = {};

	cache_list(&dirs, "kernel");
	strv_for_each(dir, &dirs)
		if (skip_prefix(base_name(*dir), "debian-") &&
		    cache_is_whole(*dir))
			return file_exists(versions);
	return false;
}

static char *nearest_existing(const char *path)
{
	__autofree char *parent = dir_name(path);

	if (file_exists(path) || streq(parent, path))
		return xstrdup(path);
	return nearest_existing(parent);
}

static bool has_space(const char *name, struct buf *note)
{
	__autofree char *dir = nearest_existing(cache_root());
	unsigned int wanted = debian_kernel_is_cached() ? WARM_CACHE_MB :
							  COLD_CACHE_MB;
	unsigned long long available;
	struct statvfs disk;

	if (!is_directory(dir) || access(dir, W_OK) || statvfs(dir, &disk)) {
		buf_printf(note, "cannot write to %s; set XDG_CACHE_HOME",
			   cache_root());
		return false;
	}
	available = (unsigned long long)disk.f_bavail * disk.f_frsize >> 20;
	buf_printf(note, "%llu MB free for %s, %u MB wanted", available,
		   cache_root(), wanted);
	return available >= wanted;
}

#define EVERYWHERE(package)               \
	{                                 \
		package, package, package \
	}

/*
 * struct requirement - one row of the output
 * @packages: for each family, or NULL where no package gives it
 * @per_provider: there is a row for each. @name is then a format for its link
 *	type, which @is_met gets in place of the name.
 */
static const struct requirement {
	const char *name;
	enum purpose purpose;
	bool (*is_met)(const char *name, struct buf *note);
	const char *packages[OTHER + 1];
	bool per_provider;
} requirements[] = {
	{ "qemu-system-x86_64",
	  RUNNING,
	  has_qemu,
	  { "qemu-system-x86", "qemu-system-x86-core", "qemu-system-x86" } },
	{ "make", RUNNING, has_program, EVERYWHERE("make") },
	{ "gcc", RUNNING, has_program, EVERYWHERE("gcc") },
	{ "awk", RUNNING, has_program, EVERYWHERE("gawk") },
	{ "patch", RUNNING, has_program, EVERYWHERE("patch") },
	{ "git", RUNNING, has_program, EVERYWHERE("git") },
	{ "gzip", RUNNING, has_program, EVERYWHERE("gzip") },
	{ "diff", RUNNING, has_program, EVERYWHERE("diffutils") },
	{ "strip", RUNNING, has_program, EVERYWHERE("binutils") },
	{ "modprobe", RUNNING, has_program, EVERYWHERE("kmod") },
	{ "depmod", RUNNING, has_program, EVERYWHERE("kmod") },
	{ "xz", RUNNING, has_program, { "xz-utils", "xz", "xz" } },
	{ "ldd", RUNNING, has_program, { "libc-bin", "glibc-common", "glibc" } },
	{ "libibverbs %s provider",
	  RUNNING,
	  has_verbs_driver,
	  { "ibverbs-providers", "libibverbs", "rdma-core" },
	  .per_provider = true },
	{ "cache space", RUNNING, has_space },
	{ "curl", FETCHING, has_program, EVERYWHERE("curl") },
	{ "gpgv", FETCHING, has_program, { "gpgv", "gnupg2", "gnupg" } },
	{ "ar", FETCHING, has_program, EVERYWHERE("binutils") },
	{ "tar", FETCHING, has_program, EVERYWHERE("tar") },
	{ "Debian's keyring",
	  FETCHING,
	  has_keyring,
	  { "debian-archive-keyring", "debian-keyring",
	    "debian-archive-keyring" } },
	{ "a Debian mirror", FETCHING, has_mirror },
	{ "flex", BUILDING, has_program, EVERYWHERE("flex") },
	{ "bison", BUILDING, has_program, EVERYWHERE("bison") },
	{ "bc", BUILDING, has_program, EVERYWHERE("bc") },
	{ "perl", BUILDING, has_program, EVERYWHERE("perl") },
	{ "stdio.h",
	  BUILDING,
	  has_header,
	  { "libc6-dev", "glibc-devel", "glibc" } },
	{ "gelf.h",
	  BUILDING,
	  has_header,
	  { "libelf-dev", "elfutils-libelf-devel", "libelf" } },
	{ "openssl/bio.h",
	  BUILDING,
	  has_header,
	  { "libssl-dev", "openssl-devel", "openssl" } },
	{ "clang", KMSAN, has_llvm_tool, EVERYWHERE("clang") },
	{ "ld.lld", KMSAN, has_llvm_tool, EVERYWHERE("lld") },
	{ "llvm-ar", KMSAN, has_llvm_tool, EVERYWHERE("llvm") },
	{ "KVM", SPEED, has_kvm },
};

struct findings {
	enum family family;
	bool lacks[PURPOSES];
	struct strv packages[PURPOSES];
	struct buf out;
};

static void free_findings(struct findings *findings)
{
	for (int purpose = 0; purpose < PURPOSES; purpose++)
		strv_free(&findings->packages[purpose]);
	buf_free(&findings->out);
}

/* Ubuntu, CentOS and Manjaro name their parents in ID_LIKE. */
static enum family find_family(void)
{
	__autostrv struct strv lines = {};
	__autostrv struct strv ids = {};
	__autobuf struct buf text = {};
	enum family family = DEBIAN;

	try_read_file(getenv("RXERACE_OS_RELEASE") ?: "/etc/os-release", &text);
	strv_split(&lines, buf_str(&text), "\n");
	strv_for_each(line, &lines)
		if (skip_prefix(*line, "ID=") || skip_prefix(*line, "ID_LIKE="))
			strv_split(&ids, *line, "=\"' ");
	while (family < OTHER && !strv_has(&ids, families[family].id))
		family++;
	return family;
}

static void add_row(struct findings *findings, const struct requirement *need,
		    const char *name, const char *subject)
{
	const char *package = need->packages[findings->family];
	__autobuf struct buf note = {};
	bool met = need->is_met(subject, &note);

	if (!met && package) {
		strv_add_unique(&findings->packages[need->purpose], package);
		if (!note.len)
			buf_printf(&note, "package %s", package);
	}
	findings->lacks[need->purpose] |= !met;
	buf_printf(&findings->out, ROW, name, purposes[need->purpose],
		   met ? "ok" : "missing", note.len ? note.data : "-");
}

static void examine(struct findings *findings, const struct requirement *need)
{
	if (!need->per_provider) {
		add_row(findings, need, need->name, need->name);
		return;
	}
	for_each_provider(provider) {
		__autofree char *name =
			xasprintf(need->name, provider->link_type);

		add_row(findings, need, name, provider->link_type);
	}
}

static void prescribe(struct findings *findings)
{
	for (int purpose = 0; purpose < PURPOSES; purpose++) {
		const struct strv *packages = &findings->packages[purpose];
		__autofree char *names = strv_join(packages, " ");

		if (packages->n)
			buf_printf(&findings->out, "For %s: %s %s\n",
				   purposes[purpose],
				   families[findings->family].install, names);
	}
}

/* Away from Debian, the user may well bring a kernel, and its lack is no fault. */
static int conclude(struct findings *findings)
{
	bool no_default = findings->lacks[FETCHING] &&
			  !debian_kernel_is_cached();
	struct buf *out = &findings->out;

	if (findings->lacks[FETCHING])
		buf_puts(
			out,
			"Debian's kernels cannot be fetched without those programs, the keyring and a mirror. --kernel PATH needs none of them.\n");
	if (findings->lacks[RUNNING] ||
	    (no_default && findings->family == DEBIAN)) {
		buf_puts(out, "Scenarios cannot run yet.\n");
		return EXIT_HARNESS;
	}
	buf_printf(out, "Scenarios can run%s.\n",
		   no_default ? ", with --kernel PATH" : "");
	return EXIT_CLEAN;
}

int cmd_doctor(const struct options *options)
{
	__cleanup(free_findings) struct findings findings = {
		.family = find_family(),
	};
	int status;

	buf_printf(&findings.out, ROW, "NEED", "FOR", "STATE", "DETAIL");
	for (size_t i = 0; i < ARRAY_SIZE(requirements); i++)
		examine(&findings, &requirements[i]);
	buf_puts(&findings.out, "\n");
	prescribe(&findings);
	status = conclude(&findings);
	return print_out(findings.out.data) ? EXIT_HARNESS : status;
}

// SPDX-License-Identifier: GPL-2.0
/*
 * A suite's signed InRelease has the sum of its list of packages, and that has the sum of
 * each package. Its dates are not checked: an old kernel is no danger in a guest.
 */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/archive.h"
#include "vm/kernel/signature.h"

#define PACKAGE_LIST "main/binary-amd64/Packages.xz"

static void add_packages(struct archive *archive, enum mirror mirror,
			 const char *list, const char *start)
{
	while ((list = strstr(list, start))) {
		const char *end = strstr(list, "\n\n") ?: strchr(list, '\0');
		__autofree char *record = xstrndup(list, end - list);

		*vec_push(archive) = (struct package){
			field_of(record, "Package"),
			field_of(record, "Version"),
			field_of(record, "Depends"),
			field_of(record, "Filename"),
			field_of(record, "SHA256"),
			mirror,
		};
		list = end;
	}
}

/* Each line under "SHA256:" is " SUM SIZE PATH". */
static char *sum_of_list(const char *release)
{
	const char *sums = strstr(release, "\nSHA256:\n");
	const char *line = sums ? strstr(sums, " " PACKAGE_LIST "\n") : NULL;

	if (!line)
		return xstrdup("");
	while (line[-1] != '\n')
		line--;
	return xstrndup(line + 1, strcspn(line + 1, " "));
}

static int read_list(struct archive *archive, enum mirror mirror,
		     const char *suite, const char *sum)
{
	__autofree char *path = xasprintf("dists/%s/" PACKAGE_LIST, suite);
	__autofree char *doing = xasprintf("reading the packages of %s", suite);
	__autobuf struct buf list = {};
	DEFINE_SCRATCH_FILE(packed);

	buf_puts(&list, "\n");
	if (scratch_open(&packed, &(struct buf){}) ||
	    mirror_fetch(mirror, path, packed.path, doing) ||
	    check_sha256(packed.path, path, sum))
		return -1;
	if (capture(ARGV("xz", "-dc", packed.path), &list))
		return fail("cannot unpack %s; see 'rxerace doctor'", path);
	add_packages(archive, mirror, list.data, "\nPackage: linux-");
	add_packages(archive, mirror, list.data, "\nPackage: libc6\n");
	return 0;
}

static enum fetched read_suite(struct archive *archive, enum mirror mirror,
			       const char *suite)
{
	__autofree char *path = xasprintf("dists/%s/InRelease", suite);
	__autobuf struct buf release = {};
	__autofree char *sum = NULL;
	DEFINE_SCRATCH_FILE(file);
	enum fetched fetched;

	if (scratch_open(&file, &(struct buf){}))
		return FETCH_FAILED;
	fetched = mirror_fetch(mirror, path, file.path, NULL);
	if (fetched)
		return fetched;
	if (read_signed(file.path, path, &release))
		return FETCH_FAILED;
	sum = sum_of_list(buf_str(&release));
	return read_list(archive, mirror, suite, sum) ? FETCH_FAILED : FETCHED;
}

/* A suite whose architecture has been dropped stays behind, empty. */
static enum fetched read_either(struct archive *archive, enum mirror mirror,
				enum mirror old, const char *suite)
{
	size_t before = archive->n;
	enum fetched fetched = read_suite(archive, mirror, suite);

	if (fetched == FETCH_FAILED || archive->n > before)
		return fetched;
	return read_suite(archive, old, suite);
}

enum fetched archive_read(struct archive *archive, const char *release)
{
	__autofree char *security = xasprintf("%s-security", release);
	enum fetched fetched;

	if (!mirror_address(MIRROR_MAIN)) {
		fail("no Debian mirror is known. On Debian, run 'apt-get update'. Elsewhere, set RXERACE_MIRROR to one from Debian's list of mirrors, or use --kernel PATH.");
		return FETCH_FAILED;
	}
	fetched = read_either(archive, MIRROR_MAIN, MIRROR_OLD_MAIN, release);
	if (fetched)
		return fetched;
	fetched = streq(release, "unstable") ?
			  read_suite(archive, MIRROR_MAIN, "experimental") :
			  read_either(archive, MIRROR_SECURITY,
				      MIRROR_OLD_SECURITY, security);
	return fetched == FETCH_FAILED ? FETCH_FAILED : FETCHED;
}

/* GNU sort orders versions by Debian's own rules, in which "~rc1" is the older. */
static bool is_newer(const char *version, const char *than)
{
	__autobuf struct buf both = {};
	DEFINE_SCRATCH_FILE(file);

	buf_printf(&both, "%s\n%s\n", version, than);
	return !scratch_open(&file, &both) &&
	       capture(ARGV("sort", "--check", "--version-sort", file.path),
		       NULL);
}

const struct package *archive_find(const struct archive *archive,
				   const char *pattern, const char *version)
{
	const struct package *newest = NULL;

	vec_for_each(package, archive)
		if (!fnmatch(pattern, package->name, 0) &&
		    (!version || streq(package->version, version)) &&
		    (!newest || is_newer(package->version, newest->version)))
			newest = package;
	return newest;
}

/* A package is an "ar" archive, whose files are in one compressed tar archive. */
static int unpack_data(const char *deb, const char *name, const char *dir)
{
	__autofree char *scratch = xasprintf("%s/.members", dir);
	__autostrv struct strv members = {};
	__autofree char *data = NULL;

	if (make_directories(scratch) ||
	    command_run(&(struct command){ ARGV("ar", "x", deb), scratch }))
		return fail("cannot unpack %s with ar", name);
	list_directory(&members, scratch, "");
	strv_for_each(member, &members)
		if (!data && skip_prefix(*member, "data.tar"))
			data = xasprintf("%s/%s", scratch, *member);
	if (!data)
		return fail("%s has no data.tar", name);
	if (run_announced(ARGV("tar", "-xf", data, "-C", dir,
			       "--no-same-owner"),
			  "unpacking %s", name))
		return -1;
	return remove_tree(scratch);
}

int archive_unpack(const struct package *package, const char *dir)
{
	__autofree char *doing = xasprintf("downloading %s", package->name);
	__autofree char *deb = xasprintf("%s/package.deb", dir);

	if (mirror_fetch(package->mirror, package->file, deb, doing) ||
	    check_sha256(deb, package->file, package->sha256) ||
	    unpack_data(deb, package->name, dir))
		return -1;
	return remove_tree(deb);
}

void archive_free(struct archive *archive)
{
	vec_for_each(package, archive) {
		free(package->name);
		free(package->version);
		free(package->depends);
		free(package->file);
		free(package->sha256);
	}
	free(archive->v);
	*archive = (struct archive){};
}

// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"
#include "vm/kernel/cache.h"
#include "vm/kernel/shadow.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

#define ORIGINAL "one\ntwo\nthree\n"
#define HUNK(old, new) "@@ -1,3 +1,3 @@\n one\n-" old "\n+" new "\n three\n"
#define GIT_HEADER "--- a/net/a.c\n+++ b/net/a.c\n"

static char top[32] = "/tmp/rxerace-test.XXXXXX";
static char *source;

static int make_tree(void **state)
{
	if (!mkdtemp(top) || chdir(top))
		return -1;
	setenv("XDG_CACHE_HOME", top, 1);
	source = xasprintf("%s/source", top);
	fail_silently(true);
	return write_text("source/net/a.c", ORIGINAL) ||
	       write_text("source/net/b.c", ORIGINAL);
}

static int remove_all(void **state)
{
	free(source);
	return remove_tree(top);
}

static enum patch_result apply(struct overlay *overlay, const char *first,
			       const char *second)
{
	__autostrv struct strv patches = {};

	write_text("1.patch", first);
	strv_add(&patches, "1.patch");
	if (second) {
		write_text("2.patch", second);
		strv_add(&patches, "2.patch");
	}
	return overlay_make(overlay, source, &patches);
}

static void assert_holds(const char *dir, const char *wanted)
{
	__autofree char *path = xasprintf("%s/net/a.c", dir);
	__autobuf struct buf text = {};

	assert_int_equal(read_file(path, &text), 0);
	assert_string_equal(text.data, wanted);
}

static void each_form_gives_one_result(void **state)
{
	static const char *const forms[] = {
		"From 12 Mon Sep 17 00:00:00 2001\nSubject: [PATCH] x\n\n---\n net/a.c | 2 +-\n\n"
		"diff --git a/net/a.c b/net/a.c\n" GIT_HEADER HUNK(
			"two", "2") "--\x20\n2.39\n",
		"--- net/a.c.orig\t2020-01-01\n+++ net/a.c\t2020-01-02\n" HUNK(
			"two", "2"),
		"\xef\xbb\xbf--- a/net/a.c\r\n+++ b/net/a.c\r\n@@ -1,3 +1,3 @@\r\n one\r\n-two\r\n+2\r\n three",
	};
	__cleanup(overlay_free) struct overlay series = {};

	assert_int_equal(apply(&series, GIT_HEADER HUNK("two", "ii"),
			       GIT_HEADER HUNK("ii", "2")),
			 0);
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		__cleanup(overlay_free) struct overlay overlay = {};

		assert_int_equal(apply(&overlay, forms[i], NULL), 0);
		assert_holds(overlay.dir, "one\n2\nthree\n");
		assert_string_equal(overlay.id, series.id);
	}
	assert_holds(source, ORIGINAL);
}

static void bad_patches_are_refused(void **state)
{
	static const char *const cases[][2] = {
		{ GIT_HEADER HUNK("zwei", "2"),
		  "1.patch: does not apply*-zwei*" },
		{ "--- a/../x\n+++ b/../x\n" HUNK("two", "2"),
		  "1.patch:2: *outside the kernel tree" },
		{ "Just words.\n", "1.patch: there is no unified diff*" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		__cleanup(overlay_free) struct overlay overlay = {};

		assert_int_equal(apply(&overlay, cases[i][0], NULL),
				 PATCH_REFUSED);
		assert_true(wildcard_match(cases[i][1], last_failure()));
		assert_false(overlay.dir && file_exists(overlay.dir));
	}
}

static void a_broken_cache_is_not_the_patchs_fault(void **state)
{
	__cleanup(overlay_free) struct overlay overlay = {};
	__autofree char *dir = cache_path("patched");

	assert_int_equal(remove_tree(dir) ?: write_text(dir, ""), 0);
	assert_int_equal(apply(&overlay, GIT_HEADER HUNK("two", "2"), NULL),
			 PATCH_UNTRIED);
	assert_int_equal(remove_tree(dir), 0);
}

static void files_without_hunks_are_found(void **state)
{
	__cleanup(overlay_free) struct overlay overlay = {};
	__autofree char *files = NULL;

	assert_int_equal(
		apply(&overlay,
		      "Make a\ncopy to keep.\n\n"
		      "diff --git a/net/b.c b/net/c.c\nsimilarity index 100%\n"
		      "copy from net/b.c\ncopy to net/c.c\n"
		      "diff --git a/net/empty.h b/net/empty.h\n"
		      "new file mode 100644\nindex 0000000..e69de29\n",
		      NULL),
		0);
	files = strv_join(&overlay.files, " ");
	assert_string_equal(files, "net/b.c net/c.c net/empty.h");
	strv_for_each(file, &overlay.files) {
		__autofree char *path = xasprintf("%s/%s", overlay.dir, *file);

		assert_true(file_exists(path));
	}
}

static bool is_link(const char *path)
{
	struct stat info;

	return !lstat(path, &info) && S_ISLNK(info.st_mode);
}

static void sync_shadow(const struct overlay *overlay)
{
	struct shadow shadow = { source, "", overlay, "shadow", "shadow" };

	assert_int_equal(shadow_sync(&shadow), 0);
}

static void a_shadow_follows_the_patches(void **state)
{
	__cleanup(overlay_free) struct overlay overlay = {};

	assert_int_equal(apply(&overlay, GIT_HEADER HUNK("two", "2"), NULL), 0);
	sync_shadow(&(struct overlay){});
	assert_true(is_link("shadow/net/a.c"));
	sync_shadow(&overlay);
	assert_holds("shadow", "one\n2\nthree\n");
	assert_holds(source, ORIGINAL);

	sync_shadow(&(struct overlay){});
	assert_holds("shadow", ORIGINAL);
	assert_false(is_link("shadow/net/a.c"));
	assert_true(is_link("shadow/net/b.c"));
}

static int fill(const char *dir, void *count)
{
	__autofree char *path = xasprintf("%s/file", dir);

	++*(int *)count;
	return write_text(path, ORIGINAL);
}

static void a_truncated_entry_is_made_again(void **state)
{
	__autofree char *dir = cache_path("test/entry");
	__autofree char *path = xasprintf("%s/file", dir);
	int count = 0;

	assert_int_equal(cache_make(dir, fill, &count), 0);
	assert_int_equal(cache_make(dir, fill, &count), 0);
	assert_int_equal(count, 1);
	assert_int_equal(truncate(path, 3), 0);
	assert_int_equal(cache_make(dir, fill, &count), 0);
	assert_int_equal(count, 2);
	assert_false(cache_remove(dir));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_form_gives_one_result),
		cmocka_unit_test(bad_patches_are_refused),
		cmocka_unit_test(a_broken_cache_is_not_the_patchs_fault),
		cmocka_unit_test(files_without_hunks_are_found),
		cmocka_unit_test(a_shadow_follows_the_patches),
		cmocka_unit_test(a_truncated_entry_is_made_again),
	};

	return cmocka_run_group_tests(tests, make_tree, remove_all);
}

// SPDX-License-Identifier: GPL-2.0
/*
 * What the cache's keys depend on. A key that misses an input gives stale code,
 * and one that has an input too many costs a kernel build.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "toys.h"
#include "util/key.h"
#include "vm/kernel/kernel.h"
#include "vm/kernel/pin.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

#define RXE "drivers/infiniband/sw/rxe"

/* Which of the cache's entries a change gives a new name. */
#define NOTHING 0
#define BUILD BIT(0)
#define KERNEL BIT(1)
#define MODULES BIT(2)

static void shell(const char *command)
{
	assert_int_equal(run_announced(ARGV("sh", "-ec", command), "%s", "sh"),
			 0);
}

/* Adds the hash of @key to @seen, and empties @key. */
static bool is_new(struct strv *seen, struct buf *key)
{
	__autofree char *hash = key_hash(key);
	bool known = strv_has(seen, hash);

	strv_add(seen, hash);
	buf_free(key);
	return !known;
}

static void add_as_file(struct buf *key, const char *text)
{
	assert_int_equal(write_text("part", text), 0);
	assert_int_equal(key_add_contents(key, "part"), 0);
}

/* Every list of up to three of these, many of which join to the same text. */
static void assert_lists_differ(void (*add)(struct buf *key, const char *text))
{
	static const char *const parts[] = { "", "a", "aa", "\n", "a\n", " " };
	const size_t count = ARRAY_SIZE(parts);
	__autostrv struct strv seen = {};
	struct buf key = {};

	for (size_t list = 0; list < 1 + count * (1 + count * (1 + count));
	     list++) {
		for (size_t rest = list; rest; rest = (rest - 1) / count)
			add(&key, parts[(rest - 1) % count]);
		assert_true(is_new(&seen, &key));
	}
}

static void no_two_lists_of_texts_share_a_key(void **state)
{
	assert_lists_differ(key_add);
}

static void no_two_lists_of_text_files_share_a_key(void **state)
{
	assert_lists_differ(add_as_file);
}

/* With any other hash, each user's kernels would be built again. */
static void the_hash_stays_the_same(void **state)
{
	__autofree char *empty = key_hash(&(struct buf){});
	__autobuf struct buf key = {};
	__autofree char *hash = NULL;

	key_add(&key, "one");
	key_add(&key, "two");
	hash = key_hash(&key);
	assert_string_equal(empty, "2d06800538d394c2");
	assert_string_equal(hash, "937faba67cd5e251");
}

static bool has_new_contents(struct strv *seen, const char *path)
{
	struct buf key = {};

	assert_int_equal(key_add_contents(&key, path), 0);
	return is_new(seen, &key);
}

static void contents_count_without_name_or_time(void **state)
{
	__autostrv struct strv seen = {};

	shell("printf 'a\\0b' > one; cp one same; touch -d @1 same;"
	      "printf 'a\\0c' > other; touch -r one other");
	assert_true(has_new_contents(&seen, "one"));
	assert_false(has_new_contents(&seen, "same"));
	assert_true(has_new_contents(&seen, "other"));
}

static void absent_contents_are_a_failure(void **state)
{
	__autobuf struct buf key = {};

	assert_int_equal(key_add_contents(&key, "absent"), -1);
}

static void identity_is_name_size_and_time(void **state)
{
	static const struct {
		const char *command, *path;
		bool is_new;
	} steps[] = {
		{ "rm -f file", "file", true },
		{ "rm -f twin", "twin", true },
		{ ": > file", "file", true },
		{ "echo a > file; touch -d @5 file", "file", true },
		{ "echo b > file; touch -d @5 file", "file", false },
		{ "echo bb > file; touch -d @5 file", "file", true },
		{ "touch -d @6 file", "file", true },
		{ "touch -d @6.001 file", "file", true },
		{ "touch -a file; chmod +x file", "file", false },
		{ "cp -p file twin", "twin", true },
		{ "ln -sf file twin", "twin", false },
		{ "rm file", "file", false },
	};
	__autostrv struct strv seen = {};
	struct buf key = {};

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		shell(steps[i].command);
		key_add_identity(&key, steps[i].path);
		if (is_new(&seen, &key) != steps[i].is_new)
			fail_msg("after %s", steps[i].command);
	}
}

/*
 * struct change - one difference between two builds
 * @command: a shell command that is run first. What it does is not undone.
 * @variable: one that is set to "1" in the environment
 */
struct change {
	unsigned int renames;
	const char *command;
	const char *variable;
	const char *patch;
	const char *name;
	bool stock_rxe;
};

static int write_names(const char *name, const struct change *change)
{
	const struct kernel_options options = {
		.name = change->name ?: name,
		.flavor = NONE,
		.config = streq(name, "linux") ? "config" : NULL,
		.stock_rxe = change->stock_rxe,
	};
	__autostrv struct strv patches = {};
	struct kernel *kernel;
	int status;

	if (change->variable)
		setenv(change->variable, "1", 1);
	if (change->patch)
		strv_add(&patches, change->patch);
	kernel = kernel_get(&options, &patches, &status);
	if (!kernel)
		return -1;
	return write_text("names",
			  xasprintf("%s %s %s",
				    kernel->build ? kernel->build->dir : "-",
				    kernel->dir, kernel->modules));
}

/* A process reads a tree's state only once, so each build has its own. */
static void get_names(struct strv *names, const char *name,
		      const struct change *change)
{
	__autobuf struct buf text = {};
	pid_t pid;

	if (change->command)
		shell(change->command);
	pid = fork_dependent(SIGKILL);
	if (!pid)
		_exit(write_names(name, change) ? 1 : 0);
	assert_int_equal(wait_status(pid), 0);
	assert_int_equal(read_file("names", &text), 0);
	strv_free(names);
	strv_split(names, text.data, " ");
}

static void assert_renames(const char *name, const struct change *changes,
			   size_t count)
{
	__autostrv struct strv before = {};
	__autostrv struct strv after = {};

	for (size_t i = 0; i < count; i++) {
		unsigned int renamed = 0;

		get_names(&before, name, &(struct change){});
		get_names(&after, name, &changes[i]);
		for (size_t j = 0; j < before.n; j++)
			renamed |= streq(before.v[j], after.v[j]) ? 0 : BIT(j);
		if (renamed != changes[i].renames)
			fail_msg("change %zu renames %#x, not %#x", i, renamed,
				 changes[i].renames);
	}
}

static int make_tree(void **state)
{
	char *cache = xasprintf("%s/cache", getenv("TOY_TOP"));

	setenv("XDG_CACHE_HOME", cache, 1);
	free(cache);
	shell("rm -rf cache objects linux; cp -r toy/linux .;"
	      "add() {"
	      "	mkdir -p linux/$1; echo old text > linux/$1/a.c;"
	      "	printf 'obj-%s := %s.o\\n%s-y := a.o\\n' $2 $3 $3 > linux/$1/Makefile;"
	      "	printf -- '--- a/%s/a.c\\n+++ b/%s/a.c\\n' $1 $1 > $3.patch;"
	      "	printf '@@ -1 +1 @@\\n-old text\\n+new text\\n' >> $3.patch;"
	      "};"
	      "add " RXE " m rdma_rxe; add drivers/infiniband/core m core;"
	      "add drivers/infiniband/ulp m ulp; add net/rds m rds; add kernel y m;"
	      "mkdir linux/include; echo a header > linux/include/x.h");
	return 0;
}

static void keys_of_a_source_tree(void **state)
{
	static const struct change changes[] = {
		{ NOTHING },
		{ NOTHING, .name = "./linux/" },
		{ NOTHING, "touch config driver/engine/Kbuild" },
		{ NOTHING,
		  "mkdir linux/.git; touch linux/.git/index linux/kernel/b.o" },
		{ NOTHING,
		  "touch driver/engine/a.mod.c driver/engine/notes.txt" },
		{ NOTHING, .variable = "UNRELATED" },
		{ MODULES, .stock_rxe = true },
		{ MODULES, .patch = "rdma_rxe.patch" },
		{ MODULES, .patch = "rds.patch" },
		{ MODULES, "echo '# edited' >> driver/engine/Kbuild" },
		{ MODULES, "touch driver/device/new.h" },
		{ KERNEL | MODULES, .patch = "m.patch" },
		{ KERNEL | MODULES, "echo more text >> linux/kernel/a.c" },
		{ KERNEL | MODULES, "echo '# edited' >> bin/gcc" },
		{ KERNEL | MODULES, .variable = "LOCALVERSION" },
		{ BUILD | KERNEL | MODULES, "echo CONFIG_MORE=y >> config" },
		{ BUILD | KERNEL | MODULES, "cp -a linux copy",
		  .name = "copy" },
	};

	assert_renames("linux", changes, ARRAY_SIZE(changes));
}

static void keys_of_a_build_directory(void **state)
{
	static const struct change changes[] = {
		{ NOTHING, "touch objects/kernel/a.o" },
		{ NOTHING, "echo more text >> linux/kernel/a.c" },
		{ MODULES, .stock_rxe = true },
		{ MODULES, .patch = "core.patch" },
		{ MODULES, "echo more text >> linux/" RXE "/a.c" },
		{ MODULES, "echo more text >> linux/include/x.h" },
		{ MODULES, "echo '# edited' >> linux/Makefile" },
		{ MODULES, "echo '# edited' >> linux/scripts/Makefile.build" },
		{ MODULES, "echo '# edited' >> bin/gcc" },
		{ KERNEL | MODULES, "echo >> objects/arch/x86/boot/bzImage" },
		{ KERNEL | MODULES, "echo >> objects/net/rds/rds.ko" },
		{ KERNEL | MODULES, "echo >> objects/.config" },
		{ KERNEL | MODULES, "touch objects/Module.symvers" },
	};

	shell("make -s -C linux O=../objects bzImage; cp config objects/.config; ln -s ../linux objects/source");
	assert_renames("objects", changes, ARRAY_SIZE(changes));
}

static void a_patch_is_known_by_its_result(void **state)
{
	__autostrv struct strv first = {};
	__autostrv struct strv second = {};

	shell("(echo Another message.; cat rds.patch) > reworded.patch");
	get_names(&first, "linux", &(struct change){ .patch = "rds.patch" });
	get_names(&second, "linux",
		  &(struct change){ .patch = "reworded.patch" });
	for (size_t i = 0; i < first.n; i++)
		assert_string_equal(first.v[i], second.v[i]);
}

static bool plans_a_new_build(struct strv *seen, const char *source, int flavor)
{
	__autokernel struct kernel *kernel = xzalloc(sizeof(*kernel));
	const struct kernel_options options = { "newest", flavor };
	struct buf key = {};

	kernel->package = xstrdup("1");
	kernel->source = xstrdup(source);
	assert_int_equal(build_plan(kernel, &options), 0);
	key_add(&key, kernel->build->dir);
	return is_new(seen, &key);
}

static void a_debian_build_goes_by_version_and_flavor(void **state)
{
	__autostrv struct strv seen = {};

	assert_true(plans_a_new_build(&seen, "/a/linux_1", FLAVOR_STOCK));
	assert_false(plans_a_new_build(&seen, "/a/linux_1", NONE));
	assert_false(plans_a_new_build(&seen, "/b/linux_1", FLAVOR_STOCK));
	assert_true(plans_a_new_build(&seen, "/a/linux_2", FLAVOR_STOCK));
	assert_true(plans_a_new_build(&seen, "/a/linux_1", FLAVOR_KASAN));
	assert_true(plans_a_new_build(&seen, "/a/linux_1", FLAVOR_KMSAN));
}

/* Debian's entries are named by what these files hold. */
static void stored_versions_keep_their_form(void **state)
{
	static const char *const forms[] = {
		"{\n  \"version\": \"7.3~rc7-1\",\n  \"source\": \"linux-source-7.3\"\n}\n",
		"{\n  \"version\": \"6.1-1\",\n  \"release\": \"6.1-amd64\",\n  \"source\": \"linux-source-6.1\",\n"
		"  \"packages\": [\n    \"headers\",\n    \"image\"\n  ]\n}\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		__cleanup(pin_free) struct pin pin = {};
		__autobuf struct buf text = {};

		assert_int_equal(write_text("old.json", forms[i]), 0);
		assert_true(pin_read(&pin, "old.json"));
		assert_int_equal(pin_write(&pin, "new.json"), 0);
		assert_int_equal(read_file("new.json", &text), 0);
		assert_string_equal(text.data, forms[i]);
	}
	assert_int_equal(write_text("old.json", "{\n  \"vers"), 0);
	assert_false(pin_read(&(struct pin){}, "old.json"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_two_lists_of_texts_share_a_key),
		cmocka_unit_test(no_two_lists_of_text_files_share_a_key),
		cmocka_unit_test(the_hash_stays_the_same),
		cmocka_unit_test(contents_count_without_name_or_time),
		cmocka_unit_test(absent_contents_are_a_failure),
		cmocka_unit_test(identity_is_name_size_and_time),
		cmocka_unit_test_setup(keys_of_a_source_tree, make_tree),
		cmocka_unit_test_setup(keys_of_a_build_directory, make_tree),
		cmocka_unit_test_setup(a_patch_is_known_by_its_result,
				       make_tree),
		cmocka_unit_test(a_debian_build_goes_by_version_and_flavor),
		cmocka_unit_test(stored_versions_keep_their_form),
	};

	if (!getenv("TOY_TOP"))
		return run_beside_toys();
	return cmocka_run_group_tests(tests, NULL, NULL);
}

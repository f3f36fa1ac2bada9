// SPDX-License-Identifier: GPL-2.0
/*
 * A warm cache must give what an empty one does. The kernel, the driver and the
 * compiler are the toys in toy/; all that lies between them is real.
 *
 * SEEDS sets the number of random series, and FIRST_SEED where they start.
 */
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "toys.h"
#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/kernel.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

#define DEFAULT_SEEDS 4
#define STEPS 12
#define TEXT_SIZE 96
#define REFUSED "refused"

enum dir {
	RXE,
	CORE,
	ULP,
	RDS,
	BUILT_IN,
	INCLUDE,
	DIRS
};
enum name {
	A_C,
	B_C,
	C_C,
	X_H,
	Y_H,
	MAKEFILE,
	NAMES
};

static const char *const dirs[] = {
	"drivers/infiniband/sw/rxe",
	"drivers/infiniband/core",
	"drivers/infiniband/ulp",
	"net/rds",
	"kernel",
	"include",
};

static const char *const targets[] = { "rdma_rxe", "core", "ulp", "rds", "m" };
static const char *const names[] = { "a.c", "b.c", "c.c",
				     "x.h", "y.h", "Makefile" };

/*
 * struct model - the toy's source
 * @text: "" where there is no such file
 * @listed: a bit for each source that the directory's Makefile names
 * @patch: gets the changes. Without it, they are made to the tree itself.
 */
struct model {
	char text[DIRS][NAMES][TEXT_SIZE];
	unsigned int listed[DIRS];
	struct buf *patch;
};

static struct model tree;
static struct strv patches;
static const char *kernel_name;
static unsigned int random_state;

static unsigned int pick(unsigned int choices)
{
	return (rand_r(&random_state) >> 8) % choices;
}

static void shell(const char *command)
{
	assert_int_equal(run_announced(ARGV("sh", "-ec", command), "%s", "sh"),
			 0);
}

static void put_lines(struct buf *patch, char sign, const struct strv *lines)
{
	strv_for_each(line, lines)
		buf_printf(patch, "%c%s\n", sign, *line);
}

static void put_diff(struct buf *patch, const char *path, const char *old,
		     const char *new)
{
	__autostrv struct strv before = {};
	__autostrv struct strv after = {};

	strv_split(&before, old, "\n");
	strv_split(&after, new, "\n");
	buf_printf(patch, "--- %s%s\n+++ %s%s\n@@ -%d,%zu +%d,%zu @@\n",
		   *old ? "a/" : "/dev/null", *old ? path : "",
		   *new ? "b/" : "/dev/null", *new ? path : "", !!*old,
		   before.n, !!*new, after.n);
	put_lines(patch, '-', &before);
	put_lines(patch, '+', &after);
}

/* Every file has the same old time, as it does out of an archive. */
static void write_in_tree(const char *path, const char *text)
{
	const struct timespec times[] = { { 1000000000 }, { 1000000000 } };
	__autofree char *full = xasprintf("linux/%s", path);

	assert_int_equal(*text ? write_text(full, text) : remove_tree(full), 0);
	utimensat(AT_FDCWD, full, times, 0);
}

static void set(struct model *model, enum dir dir, enum name name,
		const char *text)
{
	__autofree char *path = xasprintf("%s/%s", dirs[dir], names[name]);

	if (streq(model->text[dir][name], text))
		return;
	if (model->patch)
		put_diff(model->patch, path, model->text[dir][name], text);
	else
		write_in_tree(path, text);
	copy_string(model->text[dir][name], text, TEXT_SIZE);
}

static void set_listed(struct model *model, enum dir dir, unsigned int listed)
{
	__autobuf struct buf text = {};

	buf_printf(&text,
		   "obj-%c := %s.o\n%s-y :=", dir == BUILT_IN ? 'y' : 'm',
		   targets[dir], targets[dir]);
	for (enum name name = A_C; name <= C_C; name++)
		if (listed & BIT(name))
			buf_printf(&text, " %c.o", *names[name]);
	buf_puts(&text, "\n");
	set(model, dir, MAKEFILE, text.data);
	model->listed[dir] = listed;
}

static void move(struct model *model, enum dir dir, enum name from,
		 enum name to)
{
	__autofree char *old = xasprintf("%s/%s", dirs[dir], names[from]);
	__autofree char *new = xasprintf("%s/%s", dirs[dir], names[to]);

	if (model->patch) {
		buf_printf(
			model->patch,
			"diff --git a/%s b/%s\nsimilarity index 100%%\nrename from %s\nrename to %s\n",
			old, new, old, new);
	} else {
		write_in_tree(new, model->text[dir][from]);
		write_in_tree(old, "");
	}
	memcpy(model->text[dir][to], model->text[dir][from], TEXT_SIZE);
	*model->text[dir][from] = '\0';
}

static void write_anew(struct model *model, enum dir dir, enum name name)
{
	static const char *const includes[] = { "", "#include \"x.h\"\n",
						"#include \"x.h\"\n",
						"#include \"y.h\"\n" };
	__autofree char *text = xasprintf("%stext %04u\n",
					  name <= C_C ? includes[pick(4)] : "",
					  pick(10000));

	set(model, dir, name, text);
}

/* An edit, addition, rename or deletion. Some forget the Makefile or the file. */
static void change_at_random(struct model *model, enum dir favourite)
{
	enum dir dir = pick(4) ? favourite : pick(DIRS);
	enum name name = dir == INCLUDE ? X_H + pick(2) : pick(MAKEFILE);
	enum name other = name <= C_C ? (name + 1 + pick(2)) % 3 :
					X_H + Y_H - name;
	bool update = name <= C_C && pick(4);
	unsigned int listed = model->listed[dir], choice = pick(4);

	if (!*model->text[dir][name]) {
		if (update)
			set_listed(model, dir, listed | BIT(name));
		if (choice || !update)
			write_anew(model, dir, name);
	} else if (choice == 0) {
		if (update)
			set_listed(model, dir, listed & ~BIT(name));
		set(model, dir, name, "");
	} else if (choice == 1 && !*model->text[dir][other]) {
		if (update)
			set_listed(model, dir,
				   (listed & ~BIT(name)) | BIT(other));
		move(model, dir, name, other);
	} else {
		write_anew(model, dir, name);
	}
}

static void add_patch(struct buf *text)
{
	if (text->len) {
		strv_addf(&patches, "%zu.patch", patches.n);
		assert_int_equal(
			write_text(patches.v[patches.n - 1], text->data), 0);
	}
	buf_free(text);
}

static void patch_file(enum dir dir, enum name name, const char *text)
{
	struct model model = tree;
	struct buf patch = {};

	model.patch = &patch;
	set(&model, dir, name, text);
	add_patch(&patch);
}

static void add_module(struct buf *out, const struct kernel *kernel,
		       enum dir dir)
{
	__autofree char *own = xasprintf("%s/lib/modules/%s/kernel/%s/%s.ko",
					 kernel->dir, kernel->release,
					 dirs[dir], targets[dir]);
	__autofree char *path = modules_override(kernel, own);

	buf_printf(out, "[%s]\n", targets[dir]);
	read_file(path, out);
}

static int describe_kernel(const char *cache)
{
	bool is_tree = streq(kernel_name, "linux");
	const struct kernel_options options = {
		.name = kernel_name,
		.flavor = NONE,
		.config = is_tree ? "config" : NULL,
	};
	__autofree char *root = xasprintf("%s/%s", getenv("TOY_TOP"), cache);
	__autokernel struct kernel *kernel = NULL;
	__autofree char *image = NULL;
	__autobuf struct buf out = {};
	int status;

	setenv("XDG_CACHE_HOME", root, 1);
	kernel = kernel_get(&options, &patches, &status);
	if (!kernel)
		return write_text("result", REFUSED);
	image = xasprintf("%s/vmlinuz", kernel->dir);
	read_file(image, &out);
	for (enum dir dir = RXE; dir < BUILT_IN; dir++)
		add_module(&out, kernel, dir);
	return write_text("result", buf_str(&out));
}

/* All the code that a guest would run. A process keeps to one cache. */
static const char *build(const char *cache)
{
	static struct buf result;
	pid_t pid;

	assert_int_equal(write_text("compiled", ""), 0);
	pid = fork_dependent(SIGKILL);
	if (!pid)
		_exit(describe_kernel(cache) ? 1 : 0);
	assert_int_equal(wait_status(pid), 0);
	buf_free(&result);
	assert_int_equal(read_file("result", &result), 0);
	return buf_str(&result);
}

static size_t count_compiled(void)
{
	__autostrv struct strv lines = {};
	__autobuf struct buf log = {};

	assert_int_equal(read_file("compiled", &log), 0);
	strv_split(&lines, buf_str(&log), "\n");
	return lines.n;
}

static const char *build_both_ways(void)
{
	__autofree char *warm = xstrdup(build("warm"));
	const char *cold;

	assert_int_equal(remove_tree("cold"), 0);
	cold = build("cold");
	assert_string_equal(warm, cold);
	return cold;
}

static void assert_runs(const char *text)
{
	assert_non_null(strstr(build_both_ways(), text));
}

static int start_afresh(void **state)
{
	shell("rm -rf warm objects linux bin/gcc; cp -r toy/linux .; cp toy/bin/gcc bin");
	memset(&tree, 0, sizeof(tree));
	strv_free(&patches);
	kernel_name = "linux";
	set(&tree, INCLUDE, X_H, "common header\n");
	for (enum dir dir = RXE; dir < INCLUDE; dir++) {
		set(&tree, dir, A_C, "#include \"x.h\"\ntext 0000\n");
		set(&tree, dir, B_C, "text 0001\n");
		set_listed(&tree, dir, BIT(A_C) | BIT(B_C));
	}
	return 0;
}

static void use_build_directory(void)
{
	shell("make -s -C linux O=../objects bzImage; cp config objects/.config; ln -s ../linux objects/source");
	kernel_name = "objects";
}

/* The user's own changes to the tree stay, so they must leave it whole. */
static void change_tree(enum dir favourite)
{
	enum dir dir = pick(2) ? favourite : INCLUDE;
	enum name name = dir == INCLUDE || pick(2) ? X_H : B_C;
	__autofree char *text = xasprintf("text %04u\n", pick(10000));

	set(&tree, dir, name,
	    dir != INCLUDE && name == X_H && *tree.text[dir][name] ? "" : text);
}

/* Returns whether it built. */
static bool take_step(enum dir favourite)
{
	struct buf patch = {};
	struct model model;

	if (!pick(5))
		change_tree(favourite);
	model = tree;
	model.patch = &patch;
	strv_free(&patches);
	for (unsigned int i = pick(4); i; i--) {
		change_at_random(&model, favourite);
		add_patch(&patch);
	}
	if (!pick(8)) {
		setenv("TOY_KILL", names[pick(X_H)], 1);
		build("warm");
		unsetenv("TOY_KILL");
	}
	return !streq(build_both_ways(), REFUSED);
}

static unsigned int number_in(const char *variable, unsigned int otherwise)
{
	long long value;

	return parse_number(getenv(variable) ?: "", &value) ? value : otherwise;
}

static void random_series_match_a_cold_cache(void **state)
{
	static const enum dir favourites[] = { RXE, RXE, BUILT_IN, CORE };
	unsigned int seeds = number_in("SEEDS", DEFAULT_SEEDS);
	unsigned int first = number_in("FIRST_SEED", 0), built = 0;

	for (unsigned int seed = first; seed < first + seeds; seed++) {
		print_message("# seed %u\n", seed);
		random_state = seed;
		start_afresh(NULL);
		if (seed % 2)
			use_build_directory();
		for (int i = 0; i < STEPS; i++)
			built += take_step(favourites[seed % 4]);
	}
	/* Two failures agree, and would prove little. */
	assert_true(built >= seeds * STEPS / 4);
}

static void a_deleted_source_is_not_linked(void **state)
{
	patch_file(BUILT_IN, B_C, "patched once\n");
	assert_runs("patched once");
	strv_free(&patches);
	patch_file(BUILT_IN, B_C, "");
	assert_runs(REFUSED);
}

static void a_build_directory_follows_its_source(void **state)
{
	use_build_directory();
	assert_runs("common header");
	set(&tree, RXE, B_C, "text 7777\n");
	assert_runs("text 7777");
	set(&tree, INCLUDE, X_H, "edited header\n");
	assert_runs("edited header");
}

static void a_new_compiler_is_used(void **state)
{
	use_build_directory();
	assert_runs("[rdma_rxe]\ncompiler one");
	shell("sed -i 's/compiler one/compiler two/' bin/gcc");
	assert_runs("[rdma_rxe]\ncompiler two");
}

static void a_neighbour_gets_a_patched_header(void **state)
{
	set(&tree, CORE, Y_H, "private header\n");
	set(&tree, ULP, A_C, "#include \"../core/y.h\"\n");
	use_build_directory();
	patch_file(CORE, Y_H, "patched header\n");
	assert_runs("[ulp]\ncompiler one\npatched header");
	strv_free(&patches);
	patch_file(ULP, B_C, "patched source\n");
	assert_runs("[ulp]\ncompiler one\nprivate header");
}

static void half_an_object_is_not_linked(void **state)
{
	assert_runs("text 0001");
	patch_file(BUILT_IN, B_C, "patched source\n");
	setenv("TOY_KILL", "b.c", 1);
	assert_string_equal(build("warm"), REFUSED);
	unsetenv("TOY_KILL");
	assert_runs("patched source");
}

static void only_what_changed_is_compiled(void **state)
{
	build("warm");
	patch_file(RXE, B_C, "patched source\n");
	assert_non_null(strstr(build("warm"), "patched source"));
	assert_int_equal(count_compiled(), 1);
	build("warm");
	assert_int_equal(count_compiled(), 0);
}

#define AS_RELEASED "rm warm/*/build/*/.ledger warm/*/kernel/*/lib/.checked; "

static void an_older_cache_is_kept_if_sound(void **state)
{
	__autofree char *before = xstrdup(build("warm"));

	shell(AS_RELEASED "cd warm/*/kernel/*/lib; touch kept");
	assert_string_equal(build("warm"), before);
	assert_int_equal(count_compiled(), 0);
	shell("test -e warm/*/kernel/*/lib/kept");
}

static void an_older_cache_is_mended_if_not(void **state)
{
	build("warm");
	shell(AS_RELEASED "sed -i 's/common/strays/' warm/*/kernel/*/vmlinuz;"
			  "cd warm/*/build/*/; echo strays header > kernel/x.h;"
			  "rm .obj/kernel/a.o; make -s O=.obj bzImage");
	assert_null(strstr(build_both_ways(), "strays"));
}

#define TEST(name) cmocka_unit_test_setup(name, start_afresh)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_deleted_source_is_not_linked),
		TEST(a_build_directory_follows_its_source),
		TEST(a_new_compiler_is_used),
		TEST(a_neighbour_gets_a_patched_header),
		TEST(half_an_object_is_not_linked),
		TEST(only_what_changed_is_compiled),
		TEST(an_older_cache_is_kept_if_sound),
		TEST(an_older_cache_is_mended_if_not),
		TEST(random_series_match_a_cold_cache),
	};

	if (!getenv("TOY_TOP"))
		return run_beside_toys();
	return cmocka_run_group_tests(tests, NULL, NULL);
}

// SPDX-License-Identifier: GPL-2.0
/* Which functions a patch changes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "vm/kernel/edits.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

#define FILE_NAME "net/rds/demo.c"

static const char source[] =
	"#define LIMIT 4\n"
	"static DEFINE_MUTEX(lock);\n"
	"struct thing {\n\tint count;\n};\n"
	"/* Not_a_function(void) { */\n"
	"static inline int\nhelper(struct thing *t)\n\t__must_hold(&lock)\n{\n\treturn t->count < LIMIT;\n}\n"
	"static void one(void (*done)(int))\n{\n#ifdef A\n\tif (a) {\n#else\n\tif (b) {\n#endif\n"
	"\t\tputs(\"}\");\n\t}\n}\n"
	"int two(void)\n{\n\treturn helper(NULL);\n}\n"
	"int count_of(struct other *o)\n{\n\tbegin();\n\treturn o->count;\n}\n"
	"void drop(struct other *o)\n{\n\tkfree_rcu(o, rcu);\n}\n"
	"void steps(int a)\n{\n\tfar(a);\n\tlock(a);\n\tif (!get(a))\n\t\treturn;\n"
	"\tunlock(a);\n\tfarther(a);\n}\n"
	"static int get(int a)\n{\n\treturn -EBUSY;\n}\nint lock(int a)\n{\n\treturn 1;\n}\n"
	"static const struct ops ops = {\n\t.run = one,\n};\n";

static void assert_changed(const char *old, const char *new, const char *wanted,
			   struct edits *edits)
{
	char top[] = "/tmp/rxerace-edits-XXXXXX";
	const char *at = strstr(source, old);
	__autofree char *text = xasprintf("%.*s%s%s", (int)(at - source),
					  source, new, at + strlen(old));
	__autofree char *before = xasprintf("%s/" FILE_NAME, mkdtemp(top));
	__autofree char *dir = xasprintf("%s/new", top);
	__autofree char *after = xasprintf("%s/" FILE_NAME, dir);
	struct overlay overlay = { "", dir, { (char *[]){ FILE_NAME }, 1 } };
	__autofree char *names = NULL;

	assert_int_equal(write_text(before, source) | write_text(after, text),
			 0);
	edits_free(edits);
	edits_find(edits, top, &(struct overlay){}, &overlay);
	remove_tree(top);
	names = strv_join(&edits->functions, " ");
	assert_string_equal(names, wanted);
}

static void only_tokens_count(void **state)
{
	__cleanup(edits_free) struct edits edits = {};

	assert_changed("return helper", "/* Why. */ return\n\t\thelper", "",
		       &edits);
	assert_changed("helper(NULL)", "!helper(NULL)", "two", &edits);
	assert_changed("if (b)", "if (c)", "one", &edits);
	assert_changed("int two", "void three(void)\n{\n}\nint two", "three",
		       &edits);
}

static void a_macro_or_table_changes_its_functions(void **state)
{
	__cleanup(edits_free) struct edits edits = {};

	assert_changed("LIMIT 4", "LIMIT 5", "helper", &edits);
	assert_changed("int count", "long count", "helper", &edits);
	assert_changed(".run = one", ".run = two", "one two", &edits);
}

static bool is_exported(const char *function, const void *data)
{
	return streq(function, "two");
}

static void an_inlined_function_has_its_callers(void **state)
{
	__cleanup(edits_free) struct edits edits = {};
	__autostrv struct strv callers = {};

	assert_changed("< LIMIT", "<= LIMIT", "helper", &edits);
	edits_callers(&edits, "helper", is_exported, NULL, &callers);
	assert_int_equal(callers.n, 1);
	assert_string_equal(callers.v[0], "two");
}

static void a_changed_function_has_its_callees(void **state)
{
	__cleanup(edits_free) struct edits edits = {};
	const struct strv names = { (char *[]){ "helper", "one", "two" }, 3 };
	__autostrv struct strv callees = {};

	assert_changed("helper(NULL)", "!helper(NULL)", "two", &edits);
	definitions_callees(&edits.patched, "two", &names, &callees);
	assert_int_equal(callees.n, 1);
	assert_string_equal(callees.v[0], "helper");
}

static void assert_sharers(const struct edits *edits, const char *wanted)
{
	__autofree char *names = strv_join(&edits->sharers, " ");

	assert_string_equal(names, wanted);
}

static void a_change_shares_its_members_or_else_its_structs(void **state)
{
	__cleanup(edits_free) struct edits edits = {};

	assert_changed("o->count", "o->count + 1", "count_of", &edits);
	assert_sharers(&edits, "helper");
	assert_changed("begin();", "", "count_of", &edits);
	assert_sharers(&edits, "drop");
	assert_changed("kfree_rcu(o, rcu)", "kfree(o)", "drop", &edits);
	assert_sharers(&edits, "count_of");
}

static void a_change_has_its_calls_and_its_neighbours(void **state)
{
	__cleanup(edits_free) struct edits edits = {};
	__autofree char *calls = NULL;

	assert_changed("lock(a);\n\tif (!get(a))\n\t\treturn;\n", "lock(a);\n",
		       "steps", &edits);
	calls = strv_join(&edits.calls, " ");
	assert_string_equal(calls, "lock unlock get");
	assert_int_equal(edits.fallible.n, 1);
	assert_string_equal(edits.fallible.v[0], "get");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_tokens_count),
		cmocka_unit_test(a_change_has_its_calls_and_its_neighbours),
		cmocka_unit_test(a_macro_or_table_changes_its_functions),
		cmocka_unit_test(an_inlined_function_has_its_callers),
		cmocka_unit_test(a_changed_function_has_its_callees),
		cmocka_unit_test(
			a_change_shares_its_members_or_else_its_structs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

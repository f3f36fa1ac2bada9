// SPDX-License-Identifier: GPL-2.0
/* Which commit a kernel's source is. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/checkout.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

static char *dir;

static void shell(const char *script)
{
	const struct command command = { ARGV("sh", "-ec", script), dir };

	assert_int_equal(command_run(&command), 0);
}

static void a_commit_is_known_until_a_file_changes(void **state)
{
	char pattern[] = "/tmp/rxerace-checkout-XXXXXX";
	struct checkout checkout;

	dir = mkdtemp(pattern);
	assert_non_null(dir);
	assert_null(checkout_of(dir).commit);
	shell("git init -qb next; touch a untracked; git add a");
	shell("git -c user.name=A -c user.email=a@example.org commit -qm a");
	shell("git remote add origin https://job:secret@example.org/a@b.git");
	checkout = checkout_of(dir);
	assert_int_equal(strlen(checkout.commit), 40);
	assert_string_equal(checkout.branch, "next");
	assert_string_equal(checkout.repository, "https://example.org/a@b.git");
	checkout_free(&checkout);

	shell("echo > a");
	assert_null(checkout_of(dir).commit);
	remove_tree(dir);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_commit_is_known_until_a_file_changes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

// SPDX-License-Identifier: GPL-2.0
/* Which modules are compiled on demand, for which kernel, and in what order. */
#include <setjmp.h>
#include <stdarg.h>

#include "vm/kernel/extras.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

#define SIW "drivers/infiniband/sw/siw"

static void assert_builds(const char *modules, const char *wanted)
{
	__autostrv struct strv names = {};
	__autostrv struct strv dirs = {};
	__autofree char *got = NULL;

	strv_split(&names, modules, " ");
	extras_for(&names, &dirs);
	got = strv_join(&dirs, " ");
	assert_string_equal(got, wanted);
}

static void a_module_comes_after_what_it_links_to(void **state)
{
	assert_builds("rdma_cm nvme_rdma", "");
	assert_builds("siw", SIW);
	assert_builds("nfsd nfsv4", "net/sunrpc fs/lockd fs/nfsd fs/nfs");
	assert_builds("ib-srpt", "drivers/target drivers/infiniband/ulp/srpt");
	assert_builds("rnbd_client",
		      "drivers/infiniband/ulp/rtrs drivers/block/rnbd");
}

static void a_file_is_in_one_extra(void **state)
{
	assert_string_equal(extra_with("fs/nfsd/vfs.c")->dir, "fs/nfsd");
	assert_string_equal(extra_with("fs/nfs/dir.c")->dir, "fs/nfs");
	assert_null(extra_with("fs/nfs_common/grace.c"));
}

static bool lacks(const char *config, struct build *build, const char *dir)
{
	struct kernel kernel = { .build = build, .stock_rxe = true };
	bool is_lacking;

	buf_puts(&kernel.config, config);
	is_lacking = extra_is_lacking(&kernel, extra_with(dir));
	buf_free(&kernel.config);
	return is_lacking;
}

static void only_what_a_kernel_lacks_is_built(void **state)
{
	struct build tiny = { .tiny = true }, users = {};

	assert_true(lacks("CONFIG_SMC=m\n", &tiny, "net/smc"));
	assert_false(lacks("CONFIG_SMC=m\n", &users, "net/smc"));
	assert_false(lacks("CONFIG_SMC=m\n", NULL, "net/smc"));
	/* SMC needs the image's help, and siw does not. */
	assert_false(lacks("CONFIG_INET=y\n", NULL, "net/smc"));
	assert_true(lacks("CONFIG_INET=y\n", NULL, SIW));
	assert_false(lacks("CONFIG_RDMA_SIW=m\n", NULL, SIW));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_module_comes_after_what_it_links_to),
		cmocka_unit_test(a_file_is_in_one_extra),
		cmocka_unit_test(only_what_a_kernel_lacks_is_built),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

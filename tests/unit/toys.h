/* SPDX-License-Identifier: GPL-2.0 */
/* Running a test among copies of the kernel, driver and compiler in toy/. */
#ifndef RXERACE_TOYS_H
#define RXERACE_TOYS_H

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/file.h"
#include "util/spawn.h"

/* rxerace finds its driver beside itself, so the tests run from a copy. */
static int run_beside_toys(void)
{
	char top[] = "/tmp/rxerace-test.XXXXXX";
	__autofree char *checkout = data_path("..");
	__autofree char *path = NULL;
	__autobuf struct buf log = {};
	int status;

	if (!mkdtemp(top) || chdir(top))
		return 1;
	setenv("TOY_TOP", top, 1);
	path = xasprintf("%s/compiled", top);
	setenv("TOY_LOG", path, 1);
	if (!fork_dependent(SIGKILL)) {
		execlp("sh", "sh", "-ec",
		       "ln -s \"$1/vm\" .; cp -r \"$1/tests/unit/toy\" .; cp -r toy/Kbuild toy/driver toy/bin .;"
		       "cp vm/config/required.config config; cp \"$0\" bin/test;"
		       "PATH=$TOY_TOP/bin:$PATH:/usr/sbin:/sbin exec bin/test 2> log",
		       self_path(), checkout, NULL);
		_exit(1);
	}
	status = wait_status(-1);
	if (status && !capture(ARGV("tail", "-n", "40", "log"), &log))
		fputs(buf_str(&log), stderr);
	return remove_tree(top) ?: status;
}

#endif

// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/checkout.h"

static char *ask_git(const char *dir, const char *const *argv)
{
	__autobuf struct buf said = {};

	if (command_run(&(struct command){ argv, dir, &said }) || !said.len)
		return NULL;
	return xstrndup(said.data, strcspn(said.data, "\n"));
}

/* A CI job's remote has its token in it. */
static char *public_address(const char *address)
{
	const char *host = skip_prefix(address, "https://") ?:
				   skip_prefix(address, "git://");
	const char *at = host ? memrchr(host, '@', strcspn(host, "/")) : NULL;

	if (!host)
		return NULL;
	return xasprintf("%.*s%s", (int)(host - address), address,
			 at ? at + 1 : host);
}

struct checkout checkout_of(const char *dir)
{
	__autofree char *git = xasprintf("%s/.git", dir);
	__autofree char *changed = NULL;
	__autofree char *remote = NULL;

	if (!file_exists(git))
		return (struct checkout){};
	changed = ask_git(dir, ARGV("git", "--no-optional-locks", "status",
				    "--porcelain", "--untracked-files=no"));
	if (changed)
		return (struct checkout){};
	remote = ask_git(dir, ARGV("git", "ls-remote", "--get-url"));
	return (struct checkout){
		ask_git(dir, ARGV("git", "rev-parse", "--verify", "HEAD")),
		ask_git(dir, ARGV("git", "symbolic-ref", "--short", "HEAD")),
		public_address(remote ?: ""),
	};
}

void checkout_free(struct checkout *checkout)
{
	free(checkout->commit);
	free(checkout->branch);
	free(checkout->repository);
}

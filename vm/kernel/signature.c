// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/signature.h"

const char *debian_keyring(void)
{
	return env_setting("RXERACE_KEYRING") ?:
		       "/usr/share/keyrings/debian-archive-keyring.gpg";
}

/* The lines are in GnuPG's doc/DETAILS. */
static bool has_status(const struct strv *lines, const char *keyword)
{
	__autofree char *start = xasprintf("[GNUPG:] %s ", keyword);

	strv_for_each(line, lines)
		if (skip_prefix(*line, start))
			return true;
	return false;
}

/*
 * A suite is signed by several keys, and gpgv fails if the keyring lacks any. One is
 * enough, so its status lines decide. Text outside the signed part is never read.
 */
int read_signed(const char *path, const char *name, struct buf *text)
{
	__autofree char *keyring = realpath(debian_keyring(), NULL);
	__autostrv struct strv lines = {};
	__autobuf struct buf status = {};
	DEFINE_SCRATCH_FILE(plain);

	if (!keyring)
		return fail(
			"Debian's kernels need its keyring, %s; see 'rxerace doctor'",
			debian_keyring());
	if (scratch_open(&plain, &(struct buf){}))
		return -1;
	command_run(&(struct command){
		ARGV("gpgv", "--keyring", keyring, "--status-fd", "2",
		     "--output", "-", path),
		.output = &status,
		.with_errors = true,
		.to = &plain.fd,
	});
	strv_split(&lines, buf_str(&status), "\n");
	if (has_status(&lines, "GOODSIG") && !has_status(&lines, "BADSIG") &&
	    !has_status(&lines, "ERROR"))
		return read_file(plain.path, text);
	if (has_status(&lines, "NO_PUBKEY") && !has_status(&lines, "BADSIG"))
		return fail(
			"%s has none of the keys that signed %s, and is probably too old. Upgrade it, or name a newer one in RXERACE_KEYRING.",
			debian_keyring(), name);
	return fail("the signature of %s is not good:\n%s", name,
		    buf_str(&status));
}

int check_sha256(const char *path, const char *name, const char *sum)
{
	__autobuf struct buf said = {};

	if (capture(ARGV("sha256sum", "--zero", "--", path), &said))
		return fail("cannot run sha256sum on %s", name);
	said.data[strcspn(said.data, " ")] = '\0';
	if (streq(said.data, sum))
		return 0;
	return fail(
		"the mirror's %s is not the file that Debian signed. It may be in the middle of an update; try again later.",
		name);
}

// SPDX-License-Identifier: GPL-2.0
/* The host's apt, if it has one, is only asked for its mirrors and its proxy. */
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/mirror.h"

/* From curl(1). */
#define CURL_NO_SUCH_FILE "37"
#define CURL_NO_REMOTE_FILE "78"

static char *copy_setting(const char *variable)
{
	const char *value = env_setting(variable);

	return value ? xstrdup(value) : NULL;
}

static char *first_word(const char *text)
{
	__autostrv struct strv lines = {};

	strv_split(&lines, text, "\n");
	strv_for_each(line, &lines)
		if (**line != '#')
			return xstrndup(*line, strcspn(*line, " \t"));
	return NULL;
}

static void drop_last_slash(char *address)
{
	if (address && ends_with(address, "/"))
		address[strlen(address) - 1] = '\0';
}

/* Debian's cloud images name a file that lists the mirrors. */
static char *ask_apt(const char *label)
{
	__autofree char *filter = xasprintf("Label: %s", label);
	__autobuf struct buf found = {};
	__autofree char *address = NULL;
	const char *list;

	capture(ARGV("apt-get", "-o", "APT::Default-Release=", "indextargets",
		     "--format", "$(REPO_URI)", filter),
		&found);
	address = first_word(buf_str(&found));
	drop_last_slash(address);
	list = skip_prefix(address ?: "", "mirror+file:");
	if (!list)
		return take_over(&address);
	buf_free(&found);
	try_read_file(list, &found);
	return first_word(buf_str(&found));
}

static void borrow_proxy(const char *scheme)
{
	__autofree char *option = xasprintf("Acquire::%s::Proxy", scheme);
	__autofree char *variable = xasprintf("%s_proxy", scheme);
	__autostrv struct strv words = {};
	__autobuf struct buf answer = {};

	capture(ARGV("apt-config", "shell", "proxy", option), &answer);
	strv_split(&words, buf_str(&answer), "'");
	if (words.n > 1 && strstr(words.v[1], "://"))
		setenv(variable, words.v[1], 0);
}

/* Mirrors keep the other archives beside the main one, under these names. */
static void find_addresses(char *addresses[MIRRORS])
{
	char *main = copy_setting("RXERACE_MIRROR") ?: ask_apt("Debian");
	char *security = copy_setting("RXERACE_SECURITY_MIRROR") ?:
				 ask_apt("Debian-Security");
	char *old = copy_setting("RXERACE_ARCHIVE_MIRROR");

	drop_last_slash(main);
	drop_last_slash(security);
	drop_last_slash(old);
	if (main && !security)
		security = xasprintf("%s-security", main);
	if (main && !old)
		old = xasprintf("%s-archive/debian", main);
	addresses[MIRROR_MAIN] = main;
	addresses[MIRROR_SECURITY] = security;
	addresses[MIRROR_OLD_MAIN] = old;
	addresses[MIRROR_OLD_SECURITY] = old ? xasprintf("%s-security", old) :
					       NULL;
}

const char *mirror_address(enum mirror mirror)
{
	static char *addresses[MIRRORS];
	static bool is_known;

	if (!is_known) {
		find_addresses(addresses);
		borrow_proxy("http");
		borrow_proxy("https");
	}
	is_known = true;
	return addresses[mirror];
}

/* A store of objects answers 403 for one that it lacks. */
static bool says_absent(const struct strv *codes)
{
	return codes->n >= 2 &&
	       (streq(codes->v[0], CURL_NO_SUCH_FILE) ||
		streq(codes->v[0], CURL_NO_REMOTE_FILE) ||
		streq(codes->v[1], "404") || streq(codes->v[1], "403"));
}

enum fetched mirror_fetch(enum mirror mirror, const char *path, const char *to,
			  const char *doing)
{
	__autofree char *address =
		xasprintf("%s/%s", mirror_address(mirror), path);
	__autostrv struct strv codes = {};
	__autobuf struct buf said = {};
	const struct command curl = {
		ARGV("curl", "--disable", "--silent", "--fail", "--location",
		     "--globoff", "--netrc-optional", "--retry", "2",
		     "--connect-timeout", "30", "--speed-time", "60",
		     "--write-out", "%{exitcode} %{response_code} %{errormsg}",
		     "--output", to, "--url", address),
		.output = &said,
		.doing = doing,
		.with_errors = true,
	};

	if (!command_run(&curl))
		return FETCHED;
	strv_split(&codes, buf_str(&said), " ");
	if (says_absent(&codes))
		return FETCH_ABSENT;
	fail("cannot reach the Debian mirror for %s (curl: %s). RXERACE_MIRROR and RXERACE_SECURITY_MIRROR choose others.",
	     path, buf_str(&said));
	return FETCH_FAILED;
}

// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/headers.h"

/* Debian's modpost and objtool each pass control to one of these. */
#define TOOLS "usr/lib/linux-kbuild-*/*/*/*.real-*"

/* The headers' Makefile includes the common one by its installed path. */
static int relocate_headers(const char *dir, const char *release)
{
	__autofree char *path =
		xasprintf("%s/usr/src/linux-headers-%s/Makefile", dir, release);
	__autofree char *relocated = NULL;
	__autobuf struct buf text = {};
	const char *include;

	if (read_file(path, &text))
		return -1;
	include = strstr(buf_str(&text), "include /usr/src/");
	if (!include)
		return fail_at(path, 0,
			       "expected an include of the common headers");
	relocated =
		xasprintf("include %s%s", dir, include + strlen("include "));
	return write_text(path, relocated);
}

/* The headers ask dpkg, and call the tools by names that only Debian gives them. */
static int use_host_tools(const char *dir, const char *release)
{
	__autofree char *path = xasprintf(
		"%s/usr/src/linux-headers-%s/.kernelvariables", dir, release);

	if (!capture(ARGV("sed", "-i", "-e", "/dpkg/d", "-e",
			  "/CROSS_COMPILE *=/d", path),
		     NULL))
		return 0;
	return fail_at(path, 0, "cannot edit it");
}

int headers_adapt(const char *dir, const char *release)
{
	return relocate_headers(dir, release) ?: use_host_tools(dir, release);
}

static int wrap_tool(const char *tool, const char *libc)
{
	__autofree char *moved = xasprintf("%s.elf", tool);
	__autofree char *script = xasprintf(
		"#!/bin/sh\n"
		"lib=%s/usr/lib/x86_64-linux-gnu\n"
		"exec $lib/ld-linux-x86-64.so.2 --library-path $lib %s \"$@\"\n",
		libc, moved);

	if (rename(tool, moved))
		return fail("cannot move %s: %m", tool);
	return write_file(tool, script, strlen(script), 0777);
}

int headers_lend_libc(const char *dir, const char *libc)
{
	__autofree char *pattern = xasprintf("%s/" TOOLS, dir);
	glob_t tools;
	int err = 0;

	if (glob(pattern, 0, NULL, &tools))
		return fail("found nothing like %s", pattern);
	for (size_t i = 0; !err && i < tools.gl_pathc; i++)
		err = wrap_tool(tools.gl_pathv[i], libc);
	globfree(&tools);
	return err;
}

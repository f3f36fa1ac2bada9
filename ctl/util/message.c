// SPDX-License-Identifier: GPL-2.0
/* Progress and failures, and the clock that paces them. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "util/util.h"

static char failure[4096];
static bool silent;

double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void progress(const char *fmt, ...)
{
	__autofree char *text = NULL;
	va_list args;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	fprintf(stderr, "rxerace: %s\n", text);
}

int fail(const char *fmt, ...)
{
	__autofree char *text = NULL;
	va_list args;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	copy_string(failure, text, sizeof(failure));
	if (!silent)
		fprintf(stderr, "rxerace: %s\n", text);
	return -1;
}

int fail_at(const char *file, int line, const char *fmt, ...)
{
	__autofree char *text = NULL;
	va_list args;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	if (line)
		snprintf(failure, sizeof(failure), "%s:%d: %s", file, line,
			 text);
	else
		snprintf(failure, sizeof(failure), "%s: %s", file, text);
	if (!silent)
		fprintf(stderr, "%s\n", failure);
	return -1;
}

const char *last_failure(void)
{
	return failure;
}

void fail_silently(bool on)
{
	silent = on;
}

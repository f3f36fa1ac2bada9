// SPDX-License-Identifier: GPL-2.0
/* boot ARGUMENT...: options for the kernel's command line. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "scenario/parser.h"

/* With one of these, the guest would not start, or its crash would be lost. */
static const char *const reserved[] = {
	"console", "init",  "initrd", "initrdmem", "noinitrd",
	"oops",	   "panic", "rdinit", "reboot",	   "rxerace_guest",
};

static int check_option_name(struct parser *parser, const char *word)
{
	__autofree char *name = xstrndup(word, strcspn(word, "="));
	bool valid = isalnum((unsigned char)*name) || *name == '_';

	for (char *c = name; *c; c++) {
		/* The kernel does not tell these two apart. */
		if (*c == '-')
			*c = '_';
		valid &= isalnum((unsigned char)*c) || strchr("_.", *c);
	}
	if (!valid)
		return parse_error(
			parser,
			"'%s' is no kernel option: write NAME, NAME=VALUE or NAME=\"SOME VALUE\"",
			word);
	for (size_t i = 0; i < ARRAY_SIZE(reserved); i++)
		if (streq(name, reserved[i]))
			return parse_error(
				parser,
				"a scenario cannot set '%s': the guest depends on it",
				name);
	return 0;
}

/* The kernel has no escapes, and takes the byte 0xa0 for a space. */
static int check_option_bytes(struct parser *parser, const char *word)
{
	if (strchr(word, '"'))
		return parse_error(
			parser,
			"the kernel has no way to pass a double quote inside '%s'",
			word);
	for (const char *c = word; *c; c++)
		if (*c < ' ' || *c > '~')
			return parse_error(
				parser,
				"a kernel option is plain ASCII, and '%s' is not",
				word);
	return 0;
}

static void add_option(struct strv *options, const char *word)
{
	int name = (int)strcspn(word, "=");

	if (strchr(word, ' '))
		strv_addf(options, "%.*s=\"%s\"", name, word, word + name + 1);
	else
		strv_add(options, word);
}

int parse_boot(struct parser *parser)
{
	struct strv *options = &parser->scenario->boot;
	__autofree char *all = NULL;
	const char *word;

	if (parser->next == parser->end)
		return parse_error(parser,
				   "expected a kernel command-line option");
	while ((word = take_word(parser))) {
		if (check_option_bytes(parser, word) ||
		    check_option_name(parser, word))
			return -1;
		add_option(options, word);
	}
	all = strv_join(options, " ");
	if (strlen(all) > MAX_BOOT_BYTES)
		return parse_error(
			parser,
			"more than the limit of %d bytes of boot options",
			MAX_BOOT_BYTES);
	return 0;
}

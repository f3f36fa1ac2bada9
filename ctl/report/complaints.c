// SPDX-License-Identifier: GPL-2.0
/* Messages that start like a report, in words that no format knows. */
#include <string.h>

#include "report/internal.h"

#define LOOSE(_kind, _end, _header, _flags)                                   \
	{                                                                     \
		.kind = REPORT_##_kind, .end = END_##_end, .header = _header, \
		.title = "$L$F", .flags = FORMAT_LOOSE | (_flags)             \
	}
#define COMPLAINT(header) LOOSE(OTHER, STACK, header, FORMAT_DUMP_OPTIONAL)

/* The first match wins. A checker's name still says what harm was done. */
static const struct format complaints[] = {
	LOOSE(KASAN, RULER, "BUG: KASAN:", 0),
	LOOSE(KMSAN, RULER, "BUG: KMSAN:", FORMAT_BARE_STACK),
	LOOSE(KFENCE, RULER, "BUG: KFENCE:", FORMAT_BARE_STACK),
	LOOSE(KCSAN, RULER, "BUG: KCSAN:", FORMAT_BARE_STACK),
	LOOSE(OOPS, TRACE, "Oops: %c: %x [#", FORMAT_TRAPPED),
	COMPLAINT("BUG"),
	COMPLAINT("WARNING"),
	COMPLAINT("INFO:"),
	COMPLAINT("Oops"),
	COMPLAINT("PANIC:"),
	COMPLAINT("UBSAN:"),
	COMPLAINT("kernel BUG"),
	COMPLAINT("Kernel BUG"),
	COMPLAINT("Kernel panic"),
	COMPLAINT("Unable to handle kernel"),
	COMPLAINT("rust_kernel: panicked"),
};

static const char *const harmless[] = {
	/* Remarks on the CPU, the firmware or the command line */
	"Spectre V2 : WARNING:",
	"RETBleed: WARNING:",
	"ITS: WARNING:",
	"Speculative Return Stack Overflow: WARNING:",
	"WARNING: Unprivileged eBPF is enabled",
	"WARNING: See https://",
	"WARNING: kernel not compiled with",
	"WARNING: BIOS bug:",
	"WARNING: bogus zero IO-APIC",
	"WARNING: polling idle",
	"WARNING: 'bootconfig' found",
	"WARNING: workqueue cpumask:",
	/* A slow host */
	"INFO: NMI handler",
	/* Remarks on what user space asked for */
	"WARNING: The mand mount option",
	"WARNING: the mand mount option",
	"WARNING: fbcon: Driver",
	"INFO: recovery required on readonly",
	"EXT4-fs (%s): WARNING",
	"XFS (%s): WARNING",
	/* Parts of other reports */
	"INFO: lockdep is turned off",
	"INFO: Stall ended before",
	"not syncing:",
	/* A mail's subject */
	"Subject:",
	NULL,
};

/* Only a timestamp, a log level or a name with a colon may come before. */
static bool starts_message(const char *word, const char *floor)
{
	while (word > floor && (word[-1] == ' ' || word[-1] == '\t'))
		word--;
	return word <= floor || strchr("\n\r[]:;>", word[-1]);
}

static const struct format *find_complaint(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(complaints); i++) {
		const char *end = words_match(word, complaints[i].header, NULL);

		/* "BUGS" and "WARNING_LEVEL" are other words. */
		if (end && !(is_name_char(end[-1]) && is_name_char(*end)))
			return &complaints[i];
	}
	return NULL;
}

static bool holds_header(struct span message)
{
	struct header header;

	for (const char *word = next_word(message.start); word < message.end;
	     word = next_word(word))
		if (format_parse(&header, word))
			return true;
	return false;
}

bool complaint_parse(struct header *header, const char *word, const char *floor)
{
	const struct format *format = find_complaint(word);
	struct span message = { word };
	struct header next;

	if (!format || !starts_message(word, floor))
		return false;
	message.end = message_end(word);
	if (words_find((struct span){ line_start(word, floor), message.end },
		       harmless) ||
	    holds_header(message))
		return false;
	/* "Oops: " comes before the name of a trap, even across a line break. */
	if (words_match(word, "Oops: ", NULL) &&
	    format_parse(&next, next_word(word)))
		return false;
	*header = (struct header){ format, message, { word, word } };
	return true;
}

__attribute__((constructor)) static void note_complaints(void)
{
	note_headers(complaints, ARRAY_SIZE(complaints));
}

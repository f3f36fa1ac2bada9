// SPDX-License-Identifier: GPL-2.0
/* The reports in a file, and what a reply to each must carry. */
#include <stdlib.h>
#include <string.h>

#include "triage/triage.h"

/* Tags are near the top, above any log. */
#define TAGS_BYTES 16384
#define MAX_TAG_BYTES 256

struct reader {
	struct letters *letters;
	const char *name;
	bool any;
};

/* It ends with the first word that has @mark. A flattened mail has no line to go by. */
static char *tag_value(const char *text, const char *label, const char *mark)
{
	const char *start = strcasestr(text, label), *end;

	if (!start)
		return NULL;
	start += strlen(label);
	start += strspn(start, " \t\r\n");
	end = strstr(start, mark);
	if (!end || memchr(start, '\n', end - start))
		return NULL;
	end += strcspn(end, " \t\r\n");
	return end - start > MAX_TAG_BYTES ? NULL :
					     xstrndup(start, end - start);
}

/* syzbot names its tags. For anyone else's mail, the reply makes them from the headers. */
static void find_tags(struct strv *tags, const char *body)
{
	__autofree char *text = xstrndup(body, TAGS_BYTES);
	__autofree char *reporter = tag_value(text, "Reported-by:", "@");
	__autofree char *link =
		tag_value(text, "Closes:", "://") ?:
			tag_value(text, "dashboard link:", "://");

	if (reporter)
		strv_addf(tags, "Reported-by: %s", reporter);
	if (link && skip_prefix(link, "http"))
		strv_addf(tags, "Closes: %s", link);
}

static void letter_free(struct letter *letter)
{
	pasted_free(&letter->pasted);
	mail_free(&letter->mail);
	strv_free(&letter->tags);
}

/* Closes @file. */
static int add_letter(struct reader *reader, FILE *file, struct mail *mail)
{
	__cleanup(letter_free) struct letter letter = {};
	__autofree char *head = xzalloc(TAGS_BYTES + 1);
	int err;

	if (!file)
		return fail_at(reader->name, 0, "%m");
	if (fread(head, 1, TAGS_BYTES, file))
		find_tags(&letter.tags, head);
	rewind(file);
	err = pasted_read(&letter.pasted, file, reader->name);
	fclose(file);
	if (mail) {
		letter.mail = take_over(mail);
		buf_free(&letter.mail.body);
	}
	if (!err && (letter.pasted.reports.n || reader->any))
		*vec_push(reader->letters) = take_over(&letter);
	return err;
}

static int take_mail(struct mail *mail, void *reader)
{
	buf_puts(&mail->body, "\n");
	return add_letter(reader,
			  fmemopen(mail->body.data, mail->body.len, "r"), mail);
}

int letters_read(struct letters *letters, const char *path, bool any)
{
	struct reader reader = { letters,
				 streq(path, "-") ? "standard input" : path,
				 any };
	DEFINE_SCRATCH_FILE(input);

	if (input_open(&input, path, reader.name, 0))
		return -1;
	if (input_is_mail(&input) ?
		    visit_mails(&input, reader.name, take_mail, &reader) :
		    add_letter(&reader, fopen(input.path, "re"), NULL))
		return -1;
	return letters->n ? 0 :
			    fail_at(reader.name, 0,
				    "there is no kernel report in it");
}

void letters_free(struct letters *letters)
{
	vec_for_each(letter, letters)
		letter_free(letter);
	free(letters->v);
}

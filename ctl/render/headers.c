// SPDX-License-Identifier: GPL-2.0
/*
 * A reply's headers (RFC 5322) and tags. All that comes from the report is put on one
 * line first, so that none of it can start a header.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "render/reply.h"

/* git send-email refuses a line of more than 998 bytes. */
#define MAX_WORD_BYTES 900
#define ARCHIVE "https://lore.kernel.org/r/"

static char *one_line(const char *text)
{
	char *line = valid_utf8(text);

	for (char *c = line; *c; c++)
		if (iscntrl((unsigned char)*c))
			*c = ' ';
	return line;
}

static const char *header_of(const struct reply *reply, const char *name)
{
	return reply->mail ? pairs_get(&reply->mail->headers, name) : "";
}

static void put_header(struct buf *out, const char *name, const char *value)
{
	__autofree char *line = one_line(value);
	__autostrv struct strv words = {};
	size_t column = strlen(name) + 1;

	strv_split(&words, line, " ");
	if (!words.n)
		return;
	buf_printf(out, "%s:", name);
	strv_for_each(word, &words) {
		if (word > words.v && column + 1 + strlen(*word) > MAIL_WIDTH) {
			buf_puts(out, "\n");
			column = 0;
		}
		buf_printf(out, " %.*s", MAX_WORD_BYTES, *word);
		column += 1 + strlen(*word);
	}
	buf_puts(out, "\n");
}

/* Appends each <id> in @text. */
static void read_ids(struct strv *ids, const char *text)
{
	while ((text = strchr(text, '<'))) {
		size_t len = 1;

		while (isgraph((unsigned char)text[len]) &&
		       !strchr("<>", text[len]))
			len++;
		if (text[len] == '>' && len > 1 && len < MAX_WORD_BYTES)
			strv_addf(ids, "%.*s>", (int)len, text);
		text += len;
	}
}

static char *own_id(const struct reply *reply)
{
	__autostrv struct strv ids = {};

	read_ids(&ids, header_of(reply, "message-id"));
	return xstrdup(ids.n ? ids.v[0] : "");
}

static void put_thread(struct buf *out, const struct reply *reply)
{
	__autofree char *id = own_id(reply);
	__autostrv struct strv ids = {};
	__autofree char *references = NULL;

	if (!*id)
		return;
	read_ids(&ids, header_of(reply, "references"));
	if (!ids.n)
		read_ids(&ids, header_of(reply, "in-reply-to"));
	strv_add(&ids, id);
	references = strv_join(&ids, " ");
	put_header(out, "In-Reply-To", id);
	put_header(out, "References", references);
}

void put_headers(struct buf *out, const struct reply *reply,
		 const char *subject)
{
	const char *theirs = header_of(reply, "subject");
	const char *to = header_of(reply, "to"), *cc = header_of(reply, "cc");
	const char *reply_to = header_of(reply, "reply-to");
	__autofree char *others =
		xasprintf("%s%s%s", to, *to && *cc ? ", " : "", cc);
	__autofree char *own = xasprintf(
		"%s%s",
		*theirs && strncasecmp(theirs, "Re:", 3) != 0 ? "Re: " : "",
		*theirs ? theirs : subject);

	put_header(out, "Subject", own);
	put_header(out, "To", *reply_to ? reply_to : header_of(reply, "from"));
	put_header(out, "Cc", others);
	put_thread(out, reply);
	buf_puts(out, "MIME-Version: 1.0\n"
		      "Content-Type: text/plain; charset=UTF-8\n"
		      "Content-Transfer-Encoding: 8bit\n\n");
}

static bool has_tag(const struct reply *reply, const char *name)
{
	strv_for_each(tag, reply->tags)
		if (skip_prefix(*tag, name))
			return true;
	return false;
}

static void put_tag(struct buf *out, const char *name, const char *value)
{
	__autofree char *line = one_line(value);

	if (*line)
		buf_printf(out, "%s%.*s\n", name, MAX_WORD_BYTES, line);
}

static char *archive_link(const struct reply *reply)
{
	__autofree char *id = own_id(reply);
	struct buf link = {};

	if (*id)
		buf_puts(&link, ARCHIVE);
	for (const char *c = id + !!*id; *c && *c != '>'; c++)
		buf_printf(&link,
			   isalnum((unsigned char)*c) || strchr("@.-_+=", *c) ?
				   "%c" :
				   "%%%02X",
			   *c);
	return buf_take(&link);
}

/* A tag is never wrapped. The mail that a review answers is a patch, and no report. */
void put_tags(struct buf *out, const struct reply *reply)
{
	__autofree char *link = archive_link(reply);
	__autobuf struct buf tags = {};

	if (!reply->tags)
		return;
	if (!has_tag(reply, "Reported-by:") && reply->title)
		put_tag(&tags, "Reported-by: ", reply->mail->author ?: "");
	strv_for_each(tag, reply->tags)
		put_tag(&tags, "", *tag);
	if (!has_tag(reply, "Closes:") && reply->title)
		put_tag(&tags, "Closes: ", link);
	if (tags.len)
		buf_printf(out, "\n%s", tags.data);
}

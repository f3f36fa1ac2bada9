/* SPDX-License-Identifier: GPL-2.0 */
/* A result as a plain-text mail, for git send-email. Nothing here sends it. */
#ifndef RXERACE_REPLY_H
#define RXERACE_REPLY_H

#include "render/render.h"
#include "util/mail.h"

/*
 * struct reply - what goes into one
 * @scenario: the one that was verified, or NULL
 * @mail: the one that it answers, which names these @tags; both may be NULL
 * @title: that of the report in @mail, or NULL
 * @patches: those that the command was given, to apply or, if it @is_revert, to take out
 */
struct reply {
	const struct suite *suite;
	const struct scenario *scenario;
	const struct mail *mail;
	const struct strv *tags;
	const char *title;
	const struct strv *patches;
	bool is_revert;
};

void render_reply(struct buf *out, const struct reply *reply);

/* headers.c. @subject is for a reply to no mail. */
void put_headers(struct buf *out, const struct reply *reply,
		 const char *subject);
void put_tags(struct buf *out, const struct reply *reply);

/* narrow.c: both fit in MAIL_WIDTH, unless a word is longer, and mean what they did. */
void put_narrow_scenario(struct buf *out, const char *text);
void put_narrow_command(struct buf *out, const struct strv *words);

#endif

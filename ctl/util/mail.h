/* SPDX-License-Identifier: GPL-2.0 */
/* Files as mail programs and list archives deliver them. git and gzip decode them. */
#ifndef RXERACE_MAIL_H
#define RXERACE_MAIL_H

#include "util/file.h"
#include "util/table.h"

/*
 * struct mail - one of a mailbox's
 * @headers: by their names in lower case; unfolded, and still encoded
 * @subject: decoded, as is @author
 * @body: all of its parts, decoded
 */
struct mail {
	struct pairs headers;
	char *subject;
	char *author;
	struct buf body;
};

/*
 * Opens @path, or standard input for "-", as a file that can be read more than once and
 * is not compressed. @name is for messages. A @limit of 0 is none.
 */
int input_open(struct scratch_file *input, const char *path, const char *name,
	       size_t limit);
/* It starts with a mail's headers. */
bool input_is_mail(const struct scratch_file *input);
/* Calls @take on each mail, until it returns other than 0. Returns that, or -1. */
int visit_mails(const struct scratch_file *input, const char *name,
		int (*take)(struct mail *mail, void *data), void *data);
void mail_free(struct mail *mail);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* Lines of text, to and from another process. */
#ifndef RXERACE_CHANNEL_H
#define RXERACE_CHANNEL_H

#include "util/util.h"

/* @queued counts the lines that have been queued. */
struct channel {
	int fd;
	struct buf in;
	struct buf out;
	size_t queued;
};

/* Nothing is written until channel_flush(). */
void channel_queue(struct channel *channel, const char *line);
int channel_flush(struct channel *channel);
/* One read. Returns -1 when the other side has gone. */
int channel_fill(struct channel *channel);
/* The next line that has been read whole, or NULL. Caller frees. */
char *channel_take(struct channel *channel);
/* Waits for a line. NULL when the other side has gone. */
char *channel_receive(struct channel *channel);
void channel_close(struct channel *channel);

#endif

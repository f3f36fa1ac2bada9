/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The line between the host and the guest's agent: one JSON object a line.
 * docs/architecture.md lists the messages.
 */
#ifndef RXERACE_CHANNEL_H
#define RXERACE_CHANNEL_H

#include "util/json.h"

/* @queued counts the messages that have been queued. */
struct channel {
	int fd;
	struct buf in;
	struct buf out;
	size_t queued;
};

/* A message whose "is" member is @kind. */
struct json_object *message_new(const char *kind);
/* Takes over @message. Nothing is written until channel_flush(). */
void channel_queue(struct channel *channel, struct json_object *message);
/* A message that has been written out already. */
void channel_queue_line(struct channel *channel, const char *line);
int channel_flush(struct channel *channel);
/* One read. Returns -1 when the other side has gone. */
int channel_fill(struct channel *channel);
/* The next message that has been read whole, or NULL. */
struct json_object *channel_take(struct channel *channel);
/* Waits for a message. NULL when the other side has gone. */
struct json_object *channel_receive(struct channel *channel);
void channel_close(struct channel *channel);

#endif

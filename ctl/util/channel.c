// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "util/channel.h"
#include "util/file.h"

void channel_queue(struct channel *channel, const char *line)
{
	buf_puts(&channel->out, line);
	buf_puts(&channel->out, "\n");
	channel->queued++;
}

int channel_flush(struct channel *channel)
{
	int err = write_all(channel->fd, channel->out.data, channel->out.len);

	buf_drop_front(&channel->out, channel->out.len);
	return err;
}

int channel_fill(struct channel *channel)
{
	char block[65536];
	ssize_t len = read(channel->fd, block, sizeof(block));

	if (len > 0)
		buf_add(&channel->in, block, len);
	return len > 0 || (len < 0 && errno == EINTR) ? 0 : -1;
}

char *channel_take(struct channel *channel)
{
	char *end = channel->in.len ?
			    memchr(channel->in.data, '\n', channel->in.len) :
			    NULL;
	char *line;

	if (!end)
		return NULL;
	line = xstrndup(channel->in.data, end - channel->in.data);
	buf_drop_front(&channel->in, end + 1 - channel->in.data);
	return line;
}

char *channel_receive(struct channel *channel)
{
	char *line;

	while (!(line = channel_take(channel)))
		if (channel_fill(channel))
			return NULL;
	return line;
}

void channel_close(struct channel *channel)
{
	close_fd(&channel->fd);
	buf_free(&channel->in);
	buf_free(&channel->out);
}

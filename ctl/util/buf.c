// SPDX-License-Identifier: GPL-2.0
/* Text that grows. */
#include <stdlib.h>
#include <string.h>

#include "util/util.h"

void buf_add(struct buf *buf, const void *data, size_t len)
{
	if (buf->len + len >= buf->size) {
		buf->size = (buf->len + len) * 2 + 32;
		buf->data = xrealloc(buf->data, buf->size);
	}
	if (len)
		memcpy(buf->data + buf->len, data, len);
	buf->len += len;
	buf->data[buf->len] = '\0';
}

void buf_puts(struct buf *buf, const char *text)
{
	buf_add(buf, text, strlen(text));
}

void buf_printf(struct buf *buf, const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	buf_puts(buf, text);
	free(text);
}

const char *buf_str(const struct buf *buf)
{
	return buf->data ? buf->data : "";
}

char *buf_take(struct buf *buf)
{
	char *text = buf->data ? buf->data : xstrdup("");

	*buf = (struct buf){};
	return text;
}

void buf_drop_front(struct buf *buf, size_t len)
{
	if (!len)
		return;
	buf->len -= len;
	memmove(buf->data, buf->data + len, buf->len + 1);
}

void buf_free(struct buf *buf)
{
	free(buf->data);
	*buf = (struct buf){};
}

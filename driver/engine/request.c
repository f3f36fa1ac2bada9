// SPDX-License-Identifier: GPL-2.0
/* Saying why a command failed. */
#include <linux/kernel.h>

#include "request.h"

int rxerace_refuse(struct request *req, int err, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(req->reply, sizeof(req->reply), fmt, args);
	va_end(args);
	return err;
}

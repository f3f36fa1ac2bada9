/* SPDX-License-Identifier: GPL-2.0 */
/* Who gave a command, and why it failed. */
#ifndef RXERACE_REQUEST_H
#define RXERACE_REQUEST_H

#include <linux/compiler.h>
#include <linux/types.h>

#include "sizes.h"

#define REPLY_SIZE 256

/*
 * struct session - an open control file
 * @tgid: its process, which no point stops
 * @prepared: the probes that it keeps registered, for entry and for return
 * @reply: the answer to its latest command
 */
struct session {
	pid_t tgid;
	DECLARE_BITMAP(prepared[2], MAX_PROBES);
	char reply[REPLY_SIZE];
};

/*
 * struct request - one command
 * @session: NULL unless it came through the control file
 * @reply: why it failed
 */
struct request {
	struct session *session;
	char reply[REPLY_SIZE];
};

/* Puts the reason in @req, and returns @err. */
__printf(3, 4) int rxerace_refuse(struct request *req, int err, const char *fmt,
				  ...);

#endif

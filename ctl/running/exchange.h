/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Taking in what the agent says. Nothing is assumed: each fact that a clean run
 * rests on must arrive, or the run has an error.
 */
#ifndef RXERACE_EXCHANGE_H
#define RXERACE_EXCHANGE_H

#include "running/health.h"

/*
 * struct exchange - what is gathered for one run, over one request or several
 * @guest: what earlier exchanges with this guest have established
 * @owns_guest: the kernel was booted for us, so all of its log is to be judged
 * @checked: how much of @log has been looked at for a reason to stop
 * @received: messages since the latest request
 * @begun: the guest has got through the set-up
 */
struct exchange {
	struct guest_state *guest;
	bool owns_guest;
	const struct scenario *scenario;
	struct run *run;
	struct buf log;
	size_t checked;
	size_t received;
	bool begun;
};

/* Puts the boot's log and faults, if it had any, at the start of the run. */
void exchange_begin(struct exchange *exchange);
/* Any message but "done", which it may empty. Returns false if the request must be given up. */
bool exchange_take(struct exchange *exchange, struct message *message);
/* Holds the "done" of any request against the messages before it. */
void exchange_take_done(struct exchange *exchange,
			const struct done_facts *done);
/* The further facts that end a run, and an audit. */
void exchange_end_run(struct exchange *exchange, const struct done_facts *done);
void exchange_end_audit(struct exchange *exchange,
			const struct done_facts *done, bool brief);
/* The guest has died, or has been silent for @seconds, with @console. */
void exchange_lose(struct exchange *exchange, const char *console,
		   double seconds, bool in_run);
void exchange_free(struct exchange *exchange);

/* console.c: @forwarded is the time of the last line that the agent sent. */
void log_add_console(struct buf *log, const char *console, double forwarded);

#endif

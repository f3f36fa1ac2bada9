/* SPDX-License-Identifier: GPL-2.0 */
/* The host's side of a run: asking for it, and deciding if the guest lives on. */
#ifndef RXERACE_SESSION_H
#define RXERACE_SESSION_H

#include "running/health.h"
#include "vm/machine/machine.h"

/*
 * struct session - a supply of guests for one kernel
 * @kernel: NULL to run on this kernel
 * @payload: the archive of what the scenario needs, which @payload_key lists
 * @spent: why this kernel can take no more runs, or NULL
 * @starting: seconds that the first boot took
 * @running: seconds that the latest run took, with no boot or audit
 * @auditing: seconds that audits have taken
 * @detectors: the set that the latest run's guest had
 * @max_gids: the size of the devices' GID tables, or 0 for each scenario's own
 * @skips_kmemleak: new guests boot without it, which nearly doubles their speed
 */
struct session {
	const struct kernel *kernel;
	struct machine_options options;
	struct machine machine;
	struct guest_state guest;
	struct buf payload;
	char *payload_key;
	const char *spent;
	bool started;
	double starting;
	double running;
	double auditing;
	unsigned int detectors;
	int max_gids;
	bool skips_kmemleak;
};

/* Ask for the stacks of waiting tasks, and for the calls that each step makes. */
#define RUN_DETAILED BIT(0)
#define RUN_RECORD BIT(1)
/* Another scenario comes next, so this run deletes its netdevs too. */
#define RUN_LAST BIT(2)
/* The guest is done with, and is audited unless the run has damaged it. */
#define RUN_AUDIT BIT(3)
/* If the guest must be audited only because it is soiled, skip the dear kmemleak. */
#define RUN_BRIEF BIT(4)
/* The tracer stays on, for the next recording or to save the time that stopping takes. */
#define RUN_RECORD_AGAIN BIT(5)
/* As RUN_RECORD, but only the first call of each of the stack's functions. */
#define RUN_REACH BIT(6)
/* It is one of a sweep's schedules, which share their actors and netdevs. */
#define RUN_VARIANT BIT(7)
/* They share their devices too, for as long as no run changes one. */
#define RUN_KEEP_DEVICES BIT(8)
/* Only its calls are wanted, so even a guest that it soils is not audited. */
#define RUN_UNAUDITED BIT(9)
#define RUN_TRACE (RUN_RECORD | RUN_RECORD_AGAIN | RUN_LAST | RUN_UNAUDITED)

/* A run is always returned, judged, even if no guest started. */
struct run *session_run(struct session *session,
			const struct scenario *scenario, unsigned int flags);
/* Audits the guest that has run @scenario last, as a run with no steps. */
struct run *session_audit(struct session *session,
			  const struct scenario *scenario);
/* False once the guest of the latest run has been audited, or given up. */
bool session_has_guest(const struct session *session);
void session_drop_guest(struct session *session);
/* Queues an archive for the guest, and waits until it is unpacked. */
int session_unpack(struct session *session, const struct buf *archive,
		   struct run *run);
/* True once @answer is the agent's "done". Otherwise @run says why not. */
bool session_ask(struct session *session, const struct message *request,
		 struct message *answer, struct run *run);
void session_end(struct session *session);

#endif

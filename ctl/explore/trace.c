// SPDX-License-Identifier: GPL-2.0
/* The undisturbed run. The tracer is slow to stop, so the audit has another guest. */
#include <signal.h>
#include <unistd.h>

#include "explore/explore.h"
#include "util/spawn.h"

static struct run *audited_run(struct exploration *exploration)
{
	session_drop_guest(&exploration->session);
	return session_run(&exploration->session, exploration->scenario,
			   RUN_AUDIT);
}

static struct run *traced_run(struct exploration *exploration)
{
	return session_run(&exploration->session, exploration->scenario,
			   RUN_TRACE);
}

/* A child has the audit, which is made again here if there is more to say of it. */
static struct run *both_at_once(struct exploration *exploration)
{
	pid_t pid = fork_dependent(SIGKILL);
	__autorun struct run *traced = NULL;

	if (!pid)
		_exit(audited_run(exploration)->verdict != VERDICT_CLEAN);
	if (pid < 0)
		return NULL;
	traced = traced_run(exploration);
	return wait_status(pid) ? NULL : take_over(&traced);
}

struct run *trace_and_audit(struct exploration *exploration, int workers)
{
	struct run *run = workers > 1 ? both_at_once(exploration) : NULL;

	if (run)
		return run;
	run = audited_run(exploration);
	if (run->verdict != VERDICT_CLEAN)
		return run;
	run_cleanup(&run);
	return traced_run(exploration);
}

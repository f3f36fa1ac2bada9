/* SPDX-License-Identifier: GPL-2.0 */
/* A campaign shares a budget among the aimed sweeps of several sequences. */
#ifndef RXERACE_CAMPAIGN_H
#define RXERACE_CAMPAIGN_H

#include "explore/explore.h"
#include "triage/triage.h"

/*
 * struct lead - one sequence of a campaign
 * @owned: the sequence, unless it is borrowed; or NULL
 * @share: of the time, of which it has had @seconds in this many @turns
 * @first_seconds: those of the first turn
 * @aim: the highest of its places
 * @plain: what it draws with no race
 * @has_error_paths: they have been added to its places
 * @is_surveyed: survey_leads() has run it
 * @is_spent: it has nothing left to try
 * @is_skipped: the kernel lacks something that it needs
 */
struct lead {
	struct exploration exploration;
	struct scenario *owned;
	double share;
	double seconds;
	int turns;
	double first_seconds;
	int aim;
	struct trial plain;
	bool has_error_paths;
	bool is_surveyed;
	bool is_spent;
	bool is_skipped;
};

/* Which runs have kmemleak, where the kernel has it. %LEAKS_ON_ERRORS sweeps no races. */
enum leak_checks {
	LEAKS_NEVER,
	LEAKS_ON_ERRORS,
	LEAKS_ALWAYS,
};

/*
 * struct campaign - on one kernel. The caller sets the members up to @deadline.
 * @tracer: lists the calls, if @kernel cannot; may be NULL
 * @repeat: how many runs confirm a finding
 * @long_patience: see &exploration.long_patience
 * @reached: those of the @watched functions that some trace has had
 * @best_aim: the highest of any lead
 * @has_run: some run ended with no fault of ours
 * @has_surveyed: survey_leads() has got to its end, or to its @survey_deadline
 */
struct campaign {
	struct kernel *kernel;
	struct kernel *tracer;
	struct machine_options machine;
	int jobs;
	int repeat;
	int shard;
	int shards;
	const struct aim *aim;
	const struct strv *watched;
	struct wish wish;
	enum leak_checks leaks;
	int long_patience;
	double start;
	double deadline;

	VEC(struct lead *) leads;
	struct session tracing;
	struct strv reached;
	int best_aim;
	bool has_run;
	bool has_surveyed;
	double survey_deadline;
};

/* A wanted @trial, which is that of @place, or else of the lead with no race. */
struct prey {
	struct lead *lead;
	struct place *place;
	struct trial *trial;
};

/* campaign.c */
/* A new guest for the campaign's runs, on @kernel. */
struct session campaign_session(const struct campaign *campaign,
				const struct kernel *kernel);
/* Builds the modules that @sequence needs. That takes nothing from the budget. */
int campaign_equip(struct campaign *campaign, struct kernel *kernel,
		   const struct scenario *sequence);
struct lead *campaign_add(struct campaign *campaign,
			  const struct scenario *sequence, double share);
/* Those that reach the aim. One that the atlas lacks is traced first, and added to it. */
void campaign_add_workloads(struct campaign *campaign,
			    struct catalogue *catalogue);
struct plan campaign_plan(const struct campaign *campaign);
/* Runs it as it is, and finds its places. */
void lead_begin(struct campaign *campaign, struct lead *lead);
/* With @counts_hasty, a place that has had only some of its runs is untried too. */
size_t lead_count_untried(const struct lead *lead, bool counts_hasty);
/* Adds what was swept to @suite, and with @lists_others what else the kernel did. */
void campaign_sum_up(const struct campaign *campaign, bool lists_others,
		     struct suite *suite);
void campaign_free(struct campaign *campaign);

/* turns.c: searches until something wanted is drawn. False if time or places ran out. */
bool campaign_next(struct campaign *campaign, struct prey *prey);
/* From now on, only the errors of the leads that have had a turn are tried, for leaks. */
void campaign_turn_to_leaks(struct campaign *campaign);

/* survey.c: runs the leads that have had no turn once each, with no race. */
void survey_leads(struct campaign *campaign);

/* prey.c */
/* A stuck task is given the kernel's own time. False if @prey is then no longer wanted. */
bool campaign_outwait(struct prey *prey);
/* Shrinks and confirms. Unless some run gave it again, @suite gets nothing: NULL. */
struct finding *campaign_write(struct campaign *campaign,
			       const struct prey *prey, struct suite *suite);
void drop_last_finding(struct suite *suite);
/* Its lead's trials with that title are wanted no more. */
void campaign_release(const struct prey *prey);
/* They stay wanted, but campaign_next() gives only what is drawn from now on. */
void campaign_doubt(const struct prey *prey);

/* alter.c: runs @lead with one step left out or changed. A hit becomes a new lead. */
void try_alterations(struct campaign *campaign, struct lead *lead);
/* If a step of @run blocked unexpectedly, gives it the long patience before any clean-up. */
void await_blocked_step(struct campaign *campaign, struct lead *lead,
			const struct run *run);

/* program.c: the path of @file's program in the cache, or NULL. Caller frees. */
char *program_prepare(const char *file);
/* Adds a lead that runs it. */
int campaign_add_program(struct campaign *campaign, const char *program);

/* reproduce.c: @program may be NULL. Fills in @suite, whose first finding is the report. */
int reproduce_on(struct campaign *campaign, struct catalogue *catalogue,
		 const struct clues *clues, const char *program,
		 struct suite *suite);

#endif

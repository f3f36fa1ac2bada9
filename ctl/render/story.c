// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "render/story.h"

#define NEVER (-1)
/* The room that is given to what has no time of its own. */
#define NOMINAL_NS 1000000
#define MAX_NS (1LL << 60)

const char *const moment_kind_names[MOMENT_KIND_COUNT] = {
	"step", "park", "block", "removal", "action", "event", "report",
};

/* A file may hold any number, and sums of times must not overflow. */
static long long bounded(long long time)
{
	return time < 0 || time > MAX_NS ? 0 : time;
}

static struct lane *lane_by_pid(const struct story *story, long long pid)
{
	vec_for_each(lane, &story->lanes)
		if (pid && lane->pid == pid)
			return lane;
	return NULL;
}

static size_t add_lane(struct story *story, const char *name, long long pid)
{
	*vec_push(&story->lanes) = (struct lane){ xstrdup(name), pid };
	return story->lanes.n - 1;
}

static size_t lane_of_task(struct story *story, const char *name, long long pid)
{
	const struct lane *lane = lane_by_pid(story, pid);

	return lane ? (size_t)(lane - story->lanes.v) :
		      add_lane(story, name, pid);
}

/* A worker's name passes to each task that it catches, so the latest has it. */
static size_t lane_of_actor(struct story *story, const char *name,
			    long long pid)
{
	for (size_t i = story->lanes.n; i--;)
		if (streq(story->lanes.v[i].name, name))
			return i;
	return add_lane(story, name, pid);
}

/* Takes over @label. */
static struct moment *add_moment(struct story *story, enum moment_kind kind,
				 size_t lane, long long start, char *label)
{
	struct moment *moment = vec_push(&story->moments);

	*moment = (struct moment){ kind,
				   lane,
				   start,
				   start,
				   .label = label,
				   .point = "",
				   .serial = story->moments.n };
	return moment;
}

static void end_moment(struct moment *moment, long long end)
{
	moment->unfinished = end == NEVER;
	if (end > moment->start)
		moment->end = end;
}

static bool parks_at(const struct taken_step *step, const char *point)
{
	return step->ending == ENDING_PARKED && streq(step->point, point);
}

static void name_worker(struct story *story, const struct taken_step *step)
{
	long long pid = 0;

	if (!*step->worker)
		return;
	vec_for_each(event, &story->run->trace)
		if (event->kind == EVENT_PARK && parks_at(step, event->point) &&
		    bounded(event->time) <= bounded(step->end))
			pid = event->pid;
	lane_of_task(story, step->worker, pid);
}

/* Nothing records when a blocked task wakes, only when it is next asked. */
static long long next_asked(const struct story *story,
			    const struct taken_step *blocked)
{
	vec_for_each_after(step, blocked, &story->run->steps)
		if (streq(step->actor, blocked->actor) && step->answered &&
		    step->ending != ENDING_NOT_TAKEN)
			return bounded(step->start);
	return NEVER;
}

static void add_block(struct story *story, size_t lane,
		      const struct taken_step *step)
{
	struct moment *block = add_moment(
		story, MOMENT_BLOCK, lane, bounded(step->end),
		step->stack.n ? xasprintf("blocked in %s", step->stack.v[0]) :
				xstrdup("blocked"));

	block->step = step;
	block->stack = &step->stack;
	end_moment(block, next_asked(story, step));
}

static long long latest_time(const struct story *story)
{
	long long latest = 0;

	vec_for_each(moment, &story->moments)
		if (moment->end > latest)
			latest = moment->end;
	return latest;
}

static void add_step(struct story *story, const struct taken_step *step)
{
	size_t lane = lane_of_actor(story, step->actor, step->pid);
	struct moment *moment = add_moment(
		story, MOMENT_STEP, lane,
		step->answered ? bounded(step->start) : latest_time(story),
		xstrdup(step->text));

	story->lanes.v[lane].is_setup = step->setup;
	moment->note = step_outcome(step);
	moment->step = step;
	end_moment(moment, step->answered ? bounded(step->end) : NEVER);
	name_worker(story, step);
	if (step->ending == ENDING_BLOCKED)
		add_block(story, lane, step);
}

static long long end_of_park(const struct story *story,
			     const struct event *park)
{
	vec_for_each_after(event, park, &story->run->trace)
		if (event->pid == park->pid && (event->kind == EVENT_RESUME ||
						event->kind == EVENT_TIMEOUT))
			return bounded(event->time);
	return NEVER;
}

static void follow_park(struct story *story, struct moment *park)
{
	park->note = xstrdup(park->event->detail);
	end_moment(park, end_of_park(story, park->event));
	vec_for_each(step, &story->run->steps) {
		if (parks_at(step, park->point) &&
		    bounded(step->end) >= park->start) {
			park->step = step;
			park->stack = &step->stack;
			return;
		}
	}
}

/* The engine traces the end of its own removals. An actor's ends with a step. */
static long long end_of_removal(const struct story *story,
				const struct moment *removal)
{
	long long end = removal->start;
	int pid = removal->event->pid;

	vec_for_each_after(event, removal->event, &story->run->trace)
		if (event->pid == pid && event->kind == EVENT_REMOVED)
			return bounded(event->time);
	vec_for_each(step, &story->run->steps) {
		if (step->pid != pid || bounded(step->end) < removal->start)
			continue;
		if (step->ending == ENDING_RETURNED)
			return bounded(step->end);
		end = NEVER;
	}
	return end;
}

/* Each wording takes the event's point and its detail, or the detail alone. */
static const struct wording {
	enum moment_kind kind;
	bool at_point;
	const char *format;
} wordings[EVENT_KINDS] = {
	[EVENT_PARK] = { MOMENT_PARK, true, PARKED_AT "%s" },
	[EVENT_REMOVE] = { MOMENT_ACTION, true,
			   "at %s, triggers removal of %s" },
	[EVENT_FAIL] = { MOMENT_ACTION, true, "at %s, forced to return %s" },
	[EVENT_PASS] = { MOMENT_EVENT, true, "passes %s (%s)" },
	[EVENT_RESUME] = { MOMENT_EVENT, true, "leaves %s (%s)" },
	[EVENT_TIMEOUT] = { MOMENT_EVENT, true, "times out at %s: %s" },
	[EVENT_REMOVING] = { MOMENT_REMOVAL, false, "removing %s" },
	[EVENT_REMOVED] = { MOMENT_EVENT, false, "%s is removed" },
	[EVENT_ADDED] = { MOMENT_EVENT, false, "%s is added" },
};

static char *describe_event(const struct event *event)
{
	const struct wording *wording = &wordings[event->kind];

	if (!wording->format)
		return xasprintf("%s: %s", event_names[event->kind],
				 event->detail);
	return xasprintf(wording->format,
			 wording->at_point ? event->point : event->detail,
			 event->detail);
}

static void add_event(struct story *story, const struct event *event)
{
	const struct wording *wording = &wordings[event->kind];
	size_t lane = lane_of_task(story, event->task, event->pid);
	struct moment *moment = add_moment(
		story, wording->format ? wording->kind : MOMENT_EVENT, lane,
		bounded(event->time), describe_event(event));

	moment->point = event->point;
	moment->event = event;
	if (moment->kind == MOMENT_PARK)
		follow_park(story, moment);
	if (moment->kind == MOMENT_REMOVAL)
		end_moment(moment, end_of_removal(story, moment));
}

/* The step that drew report @index, or else the last that drew any. */
static const struct moment *reporting_step(const struct story *story,
					   size_t index)
{
	const struct moment *found = NULL;

	vec_for_each(moment, &story->moments) {
		if (moment->kind != MOMENT_STEP || !moment->step->reported)
			continue;
		found = moment;
		if (!index--)
			break;
	}
	return found;
}

/* Most reports name their task, as "PID: 142 Comm: app". */
static size_t lane_of_report(struct story *story,
			     const struct drawn_report *report,
			     const struct moment *step)
{
	const char *pid = strstr(report->text, " PID: ");
	const char *comm = pid ? strstr(pid, " Comm: ") : NULL;
	__autofree char *name = NULL;

	if (!comm)
		return step ? step->lane : lane_of_actor(story, "(kernel)", 0);
	comm += strlen(" Comm: ");
	name = xstrndup(comm, strcspn(comm, "\n "));
	if (step && !story->lanes.v[step->lane].pid &&
	    streq(story->lanes.v[step->lane].name, name))
		return step->lane;
	return lane_of_task(story, name,
			    strtoll(pid + strlen(" PID: "), NULL, 10));
}

/* A report's own time is on another clock, so its step places it. */
static void add_report(struct story *story, const struct drawn_report *report,
		       size_t index, long long clean_up)
{
	const struct moment *step = reporting_step(story, index);
	long long time = step && !step->unfinished ? step->end : clean_up;
	char *note = step ? xasprintf("during line %d", step->step->line) :
			    xstrdup("during clean-up");
	struct moment *moment = add_moment(story, MOMENT_REPORT,
					   lane_of_report(story, report, step),
					   time, xstrdup(report->title));

	moment->note = note;
	moment->stack = &report->stack;
}

static void add_stuck(struct story *story, const struct stuck_task *stuck,
		      long long clean_up)
{
	size_t lane = lane_of_actor(story, stuck->actor, 0);
	struct moment *moment = add_moment(story, MOMENT_REPORT, lane, clean_up,
					   xstrdup(stuck->title));

	moment->note = xstrdup("stuck for good, as rxerace found");
	moment->stack = &stuck->stack;
}

/* Those at one time stay in the order in which they were added. */
static int compare_moments(const void *left, const void *right)
{
	const struct moment *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return a->serial < b->serial ? -1 : 1;
}

static void arrange(struct story *story)
{
	long long origin, end = latest_time(story) + NOMINAL_NS;

	qsort(story->moments.v, story->moments.n, sizeof(*story->moments.v),
	      compare_moments);
	origin = story->moments.v[0].start;
	story->length = end - origin;
	vec_for_each(moment, &story->moments) {
		moment->start -= origin;
		moment->end = (moment->unfinished ? end : moment->end) - origin;
	}
}

void story_read(struct story *story, const struct run *run)
{
	long long clean_up;

	*story = (struct story){ run };
	vec_for_each(step, &run->steps)
		add_step(story, step);
	vec_for_each(event, &run->trace)
		add_event(story, event);
	clean_up = latest_time(story) + NOMINAL_NS;
	vec_for_each(report, &run->reports)
		add_report(story, report, report - run->reports.v, clean_up);
	vec_for_each(stuck, &run->stuck)
		add_stuck(story, stuck, clean_up);
	if (story->moments.n)
		arrange(story);
}

void story_free(struct story *story)
{
	vec_for_each(lane, &story->lanes)
		free(lane->name);
	vec_for_each(moment, &story->moments) {
		free(moment->label);
		free(moment->note);
	}
	free(story->lanes.v);
	free(story->moments.v);
}

struct interval interval_of(const struct story *story,
			    const struct moment *moment)
{
	long long start = moment->start, end = moment->end;

	vec_for_each(park, &story->moments) {
		if (park->kind != MOMENT_PARK || park->lane != moment->lane ||
		    moment->kind > MOMENT_BLOCK)
			continue;
		if (start < park->start && park->start < end && end < park->end)
			end = park->start;
		if (park->start < start && start < park->end && park->end < end)
			start = park->end;
	}
	return (struct interval){ start, end };
}

/* A step's stack is shown with the park or block that it ends in. */
void put_frames(struct buf *out, const struct moment *moment)
{
	if (!moment->stack)
		return;
	strv_for_each(frame, moment->stack)
		buf_printf(out, "%s\n", *frame);
}

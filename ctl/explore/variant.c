// SPDX-License-Identifier: GPL-2.0
/* The scenario that parks a task at one place and races the other steps there. */
#include <stdlib.h>
#include <string.h>

#include "explore/explore.h"

#define ARROW_COLUMN 40

void put_step_line(struct buf *text, const char *actor, const char *step,
		   const char *expected)
{
	__autofree char *name = xasprintf("%s:", actor);
	__autofree char *start = xasprintf("%-7s %s", name, step);

	if (expected)
		buf_printf(text, "%-*s -> %s\n", ARROW_COLUMN - 1, start,
			   expected);
	else
		buf_printf(text, "%s\n", start);
}

static void put_declarations(struct buf *text, const struct scenario *scenario)
{
	strv_for_each(line, &scenario->declarations)
		buf_printf(text, "%s\n", *line);
}

/* The actors' names are the user's, so ours give way. */
static char *unused_name(const struct scenario *scenario, const char *wanted)
{
	vec_for_each(actor, &scenario->actors) {
		if (strieq(actor->name, wanted)) {
			__autofree char *longer = xasprintf("%s2", wanted);

			return unused_name(scenario, longer);
		}
	}
	return xstrdup(wanted);
}

static void put_race(struct buf *text, const struct exploration *exploration,
		     const struct step *step, bool by_worker)
{
	const struct scenario *scenario = exploration->scenario;
	const char *actor = scenario->actors.v[step->actor].name;
	__autofree char *worker = unused_name(scenario, "worker");
	__autofree char *racer = unused_name(scenario, "racer");
	__autofree char *parked = xasprintf("%s%sparked at " WINDOW_POINT,
					    by_worker ? worker : "",
					    by_worker ? " " : "");

	put_step_line(text, actor, step->text, parked);
	strv_for_each(line, &exploration->racers) {
		if ((*line)[strcspn(*line, ": \t")] == ':')
			buf_printf(text, "%s\n", *line);
		else
			put_step_line(text, racer, *line, NULL);
	}
	put_step_line(text, by_worker ? worker : actor, "resume", NULL);
}

/* After the race, a step may end in any way. */
static void put_steps(struct buf *text, const struct exploration *exploration,
		      const struct variant *variant)
{
	const struct scenario *scenario = exploration->scenario;
	size_t raced = variant->place ?
			       (size_t)get_int(variant->place, "step") :
			       SIZE_MAX;

	for (size_t i = 0; i < scenario->steps.n; i++) {
		const struct step *step = &scenario->steps.v[i];

		if (step->is_setup || (variant->dropped && variant->dropped[i]))
			continue;
		if (i == raced)
			put_race(text, exploration, step,
				 get_bool(variant->place, "worker"));
		else
			put_step_line(text,
				      scenario->actors.v[step->actor].name,
				      step->text,
				      i < raced && !variant->dropped ?
					      step->expected :
					      NULL);
	}
}

struct scenario *variant_make(const struct exploration *exploration,
			      const struct variant *variant)
{
	const struct scenario *scenario = exploration->scenario;
	__autofree char *racers = strv_join(&exploration->racers, "; ");
	__autobuf struct buf text = {};
	struct scenario *made;

	buf_printf(&text, "title   %s", scenario->name);
	if (variant->place)
		buf_printf(&text, ", against '%s'", racers);
	buf_puts(&text, "\n");
	if (variant->bug)
		buf_printf(&text, "bug     %s\n", variant->bug);
	put_declarations(&text, scenario);
	if (variant->place)
		buf_printf(&text, "point   " WINDOW_POINT " %s\n",
			   variant->point);
	buf_puts(&text, "\n");
	put_steps(&text, exploration, variant);

	fail_silently(true);
	made = scenario_parse(scenario->path, text.data);
	fail_silently(false);
	return made;
}

struct scenario *variant_at(const struct exploration *exploration,
			    struct json_object *place)
{
	__autofree char *point = place_point(place);

	return variant_make(exploration, &(struct variant){ place, point });
}

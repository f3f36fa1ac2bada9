// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "explore/bearing.h"
#include "explore/schedule.h"

/* The objects for a rival's '*' and OTHER. */
struct operands {
	size_t object;
	size_t other;
};

static const char *kind_word(const struct object_name *object)
{
	return object->kind == OBJECT_ID ? "cm_id" :
					   object_kind_name(object->kind);
}

static bool names_object(const struct step *step, size_t object)
{
	vec_for_each(arg, &step->args)
		if (arg->is_object && (size_t)arg->number == object)
			return true;
	return false;
}

enum bearing bearing_of(const struct raced *raced, const struct step *step)
{
	enum bearing nearest = UNRELATED;

	vec_for_each(arg, &step->args)
		if (arg->is_object && raced->bearings[arg->number] < nearest)
			nearest = raced->bearings[arg->number];
	return nearest;
}

static void bring_near(struct raced *raced, const struct step *step,
		       enum bearing bearing)
{
	vec_for_each(arg, &step->args) {
		enum bearing *own =
			arg->is_object ? &raced->bearings[arg->number] : NULL;

		if (own && (!*own || *own > bearing))
			*own = bearing;
	}
}

/* A step such as "dump mr" names no object, but looks at each one of a kind. */
static void bring_kind_near(struct raced *raced, const struct step *step)
{
	const struct scenario *scenario = raced->scenario;
	const struct arg *kind = step_arg(step, 0);

	if (!(step->op->flags & OP_LOOKS) || !kind)
		return;
	for (size_t i = 0; i < scenario->objects.n; i++)
		if (raced->bearings[i] &&
		    strieq(kind->text, kind_word(&scenario->objects.v[i])))
			raced->bearings[i] = NAMED;
}

/* A step on an object that has ended would only get EBADF. */
static void forget_ended(struct raced *raced)
{
	const struct step *steps = raced->scenario->steps.v;

	for (size_t i = 0; i < raced->index; i++) {
		const struct arg *ended = step_arg(&steps[i], 0);
		bool is_named_again = false;

		if (!(steps[i].op->flags & OP_FORGETS))
			continue;
		for (size_t later = i + 1; later <= raced->index; later++)
			is_named_again |=
				names_object(&steps[later], ended->number);
		if (!is_named_again && !step_allows(&steps[i], OUTCOME_ERRNO))
			raced->bearings[ended->number] = NOT_THERE;
	}
}

/* An object rests on those that an earlier step named beside it, and all on a device. */
static void find_bearings(struct raced *raced)
{
	const struct scenario *scenario = raced->scenario;
	const struct step *steps = scenario->steps.v;

	for (size_t i = 0; i < raced->index; i++)
		bring_near(raced, &steps[i], UNRELATED);
	bring_near(raced, &steps[raced->index], NAMED);
	bring_kind_near(raced, &steps[raced->index]);
	for (size_t i = raced->index; i--;)
		if (bearing_of(raced, &steps[i]) <= RESTED_ON)
			bring_near(raced, &steps[i], RESTED_ON);
	for (size_t i = 0; i < scenario->objects.n; i++)
		if (scenario->objects.v[i].kind == OBJECT_DEV &&
		    raced->bearings[i] == UNRELATED)
			raced->bearings[i] = RESTED_ON;
}

struct raced raced_step(const struct scenario *scenario, size_t index)
{
	struct raced raced = {
		scenario,
		index,
		xzalloc((scenario->objects.n + 1) * sizeof(enum bearing)),
	};

	find_bearings(&raced);
	forget_ended(&raced);
	return raced;
}

void raced_free(struct raced *raced)
{
	free(raced->bearings);
}

/* The language alone knows which objects an operation takes. */
bool can_follow(const struct raced *raced, const struct strv *steps)
{
	__autoscenario struct scenario *scenario =
		scenario_then_rivals(raced->scenario, raced->index, steps);

	return scenario;
}

static const char *latest_address(const struct raced *raced, size_t object)
{
	const char *address = NULL;

	for (size_t i = 0; i <= raced->index; i++) {
		const struct step *step = &raced->scenario->steps.v[i];

		vec_for_each(arg, &step->args)
			if (arg->address.any.sa_family && !arg->key &&
			    names_object(step, object))
				address = arg->text;
	}
	return address;
}

static const char *first_device(const struct scenario *scenario)
{
	vec_for_each(object, &scenario->objects)
		if (object->kind == OBJECT_DEV)
			return object->name;
	return NULL;
}

/* NULL if the sequence has nothing for @word; see &op.rival. */
static const char *fill_word(const struct raced *raced, const char *word,
			     const struct operands *operands)
{
	const struct object_name *objects = raced->scenario->objects.v;
	const struct object_name *object = &objects[operands->object];

	if (streq(word, "*"))
		return object->name;
	if (streq(word, "OTHER"))
		return objects[operands->other].name;
	if (streq(word, "KIND"))
		return kind_word(object);
	if (streq(word, "ADDR"))
		return latest_address(raced, operands->object);
	return streq(word, "DEV") ? first_device(raced->scenario) : word;
}

static bool fill_step(const struct raced *raced, const char *pattern,
		      const struct operands *operands, struct strv *steps)
{
	__autostrv struct strv words = {};
	__autobuf struct buf text = {};

	strv_split(&words, pattern, " ");
	strv_for_each(word, &words) {
		const char *filled = fill_word(raced, *word, operands);
		size_t start = text.len;

		if (!filled)
			return false;
		buf_printf(&text, "%s%s", start ? " " : "", filled);
		for (; streq(*word, "KIND") && start < text.len; start++)
			text.data[start] = (char)tolower(text.data[start]);
	}
	strv_add(steps, buf_str(&text));
	return true;
}

static bool try_operation(const struct raced *raced, const struct op *op,
			  const struct operands *operands, struct strv *steps)
{
	__autostrv struct strv patterns = {};
	__autostrv struct strv longer = {};

	strv_split(&patterns, op->rival, ";");
	strv_add_all(&longer, steps);
	strv_for_each(pattern, &patterns)
		if (!fill_step(raced, *pattern, operands, &longer))
			return false;
	if (!can_follow(raced, &longer))
		return false;
	strv_free(steps);
	*steps = take_over(&longer);
	return true;
}

bool add_operation(const struct raced *raced, const struct op *op,
		   size_t object, struct strv *steps)
{
	struct operands operands = { object, raced->scenario->objects.n };

	if (!op->rival || !raced->bearings[object])
		return false;
	if (!strstr(op->rival, "OTHER"))
		return try_operation(raced, op, &operands, steps);
	while (operands.other--)
		if (operands.other != object &&
		    try_operation(raced, op, &operands, steps))
			return true;
	return false;
}

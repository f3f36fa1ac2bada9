// SPDX-License-Identifier: GPL-2.0
/*
 * The best place of a row. A window is a stretch of the row, so a place promises
 * more the farther it is from those that have been tried. A window often lies where
 * the steps begin to end differently, since that is where the rival starts to see
 * the raced step's work. So the search closes in on each such turn.
 *
 * The factors multiply the distance, and so say how much more finely each kind of
 * place is sampled.
 */
#include <sys/param.h>

#include "explore/agenda.h"

static const double weight_factors[] = {
	[WEIGHT_ENTRY] = 64,
	[WEIGHT_KEY] = 16,
	[WEIGHT_CALL] = 2,
	[WEIGHT_OTHER] = 1,
};

#define IN_TURN 16
/* No rival got anywhere on either side, so a lock may well cover the gap. */
#define IN_SHELTER 0.25
#define IN_WINDOW 0.002
#define AGAIN 0.2
#define AGAIN_AIM 3
#define PUT_OFF 1e-6

/*
 * @left and @right are the nearest places that have been taken, or are out of the row.
 * A turn between two aimed places has their @aim, whichever function it lies in.
 */
struct gap {
	long left;
	long right;
	double factor;
	int aim;
};

static bool has_news(const struct standing *standing)
{
	return standing->ending || standing->drew;
}

/* The highest of the places that ended as @at did, up to the next turn in @direction. */
static int aim_of_stretch(const struct place *places,
			  const struct standing *standings, long count, long at,
			  int direction)
{
	const struct standing *edge = &standings[at];
	int aim = 0;

	for (; at >= 0 && at < count; at += direction) {
		if (!has_news(&standings[at]))
			continue;
		if (standings[at].ending != edge->ending ||
		    standings[at].drew != edge->drew)
			break;
		aim = MAX(aim, places[at].aim);
	}
	return aim;
}

/* A place that was not raced, or is being raced now, says nothing of the gap. */
static void weigh_gap(struct gap *gap, const struct place *places,
		      const struct standing *standings, long count)
{
	long left = gap->left, right = gap->right;
	const struct standing *before, *after;

	while (left >= 0 && !has_news(&standings[left]))
		left--;
	while (right < count && !has_news(&standings[right]))
		right++;
	if (left < 0 || right >= count)
		return;
	before = &standings[left];
	after = &standings[right];
	if (before->drew && after->drew) {
		gap->factor = IN_WINDOW;
	} else if (before->drew || after->drew ||
		   before->ending != after->ending) {
		int left_aim =
			aim_of_stretch(places, standings, count, left, -1);
		int right_aim =
			aim_of_stretch(places, standings, count, right, 1);

		gap->aim = MIN(left_aim, right_aim);
		if (before->drew == after->drew)
			gap->factor = IN_TURN;
	} else if (!before->overtaken) {
		gap->factor = IN_SHELTER;
	}
}

static struct gap gap_from(const struct place *places,
			   const struct standing *standings, long count,
			   long first)
{
	struct gap gap = { first - 1, first, 1 };

	while (gap.right < count && standings[gap.right].state == STANDING_NEW)
		gap.right++;
	weigh_gap(&gap, places, standings, count);
	/* So the middle of a row comes first, and then its ends. */
	if (gap.left < 0)
		gap.left = -count;
	if (gap.right == count)
		gap.right = 2 * count - 1;
	return gap;
}

/* One failure says nothing of the next. */
static double promise_of(const struct place *place, const struct gap *gap,
			 long at)
{
	double distance = (double)MIN(at - gap->left, gap->right - at);

	return distance * (place->failure ? 1 : gap->factor);
}

/* A place that has had its first run is aimed at less. */
static int aim_by_standing(const struct place *place,
			   const struct standing *standing)
{
	if (!place->aim || standing->state != STANDING_AGAIN)
		return place->aim;
	return MAX(place->aim - AGAIN_AIM, 1);
}

long best_in_row(const struct place *places, const struct standing *standings,
		 long count, int *best_aim)
{
	struct gap gap = { .right = -1 };
	long best = NONE;
	double most = 0;

	*best_aim = -1;
	for (long at = 0; at < count; at++) {
		double promise = AGAIN;
		int aim;

		if (standings[at].state > STANDING_AGAIN)
			continue;
		if (standings[at].state == STANDING_NEW) {
			if (at > gap.right)
				gap = gap_from(places, standings, count, at);
			promise = promise_of(&places[at], &gap, at);
		}
		promise *= weight_factors[places[at].weight];
		if (standings[at].is_put_off)
			promise *= PUT_OFF;
		aim = aim_by_standing(&places[at], &standings[at]);
		if (standings[at].state == STANDING_NEW && !places[at].failure)
			aim = MAX(aim, gap.aim);
		if (aim > *best_aim || (aim == *best_aim && promise > most)) {
			*best_aim = aim;
			best = at;
			most = promise;
		}
	}
	return best;
}

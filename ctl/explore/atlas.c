// SPDX-License-Identifier: GPL-2.0
/*
 * The file has a line for each column, "KIND NAME [KEY]", which numbers them from 0.
 * Then each function has one: "MODULE:FUNCTION", and its columns as in "1,4-6".
 */
#include <stdlib.h>
#include <string.h>

#include "explore/atlas.h"
#include "util/file.h"
#include "util/key.h"

#define MAX_ATLAS_BYTES (16 << 20)

static const char *const kind_names[COLUMN_KINDS] = {
	"workload",
	"scenario",
	"action",
};

/* Where @function is, or belongs. */
static size_t position_of(const struct atlas *atlas, const char *function)
{
	size_t low = 0, high = atlas->functions.n;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (strcmp(atlas->functions.v[middle].function, function) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct charted *find_function(const struct atlas *atlas,
				     const char *function)
{
	size_t at = position_of(atlas, function);
	struct charted *charted = vec_at(&atlas->functions, at);

	return charted && streq(charted->function, function) ? charted : NULL;
}

const struct charted *atlas_function(const struct atlas *atlas,
				     const char *function)
{
	return find_function(atlas, function);
}

/* A report does not say whose static function it means, so a name has one entry. */
static struct charted *chart(struct atlas *atlas, const char *module,
			     const char *function)
{
	struct charted *charted = find_function(atlas, function);
	size_t at = position_of(atlas, function);

	if (charted)
		return charted;
	(void)vec_push(&atlas->functions);
	charted = &atlas->functions.v[at];
	memmove(charted + 1, charted,
		(atlas->functions.n - 1 - at) * sizeof(*charted));
	*charted = (struct charted){ xstrdup(function), xstrdup(module) };
	return charted;
}

void atlas_add_function(struct atlas *atlas, const char *module,
			const char *function)
{
	chart(atlas, module, function);
}

static bool is_marked(const struct charted *charted, long column)
{
	vec_for_each(own, &charted->columns)
		if (*own == column)
			return true;
	return false;
}

static void mark(struct atlas *atlas, struct charted *charted, long column)
{
	long *at;

	if (!charted || is_marked(charted, column))
		return;
	for (at = vec_push(&charted->columns);
	     at > charted->columns.v && at[-1] > column; at--)
		*at = at[-1];
	*at = column;
	atlas->columns.v[column].size++;
}

static long find_column(const struct atlas *atlas, enum column_kind kind,
			const char *key)
{
	vec_for_each(column, &atlas->columns)
		if (column->kind == kind && streq(column->key, key))
			return column - atlas->columns.v;
	return NONE;
}

static long add_column(struct atlas *atlas, enum column_kind kind,
		       const char *name, const char *key)
{
	*vec_push(&atlas->columns) =
		(struct column){ kind, xstrdup(name), xstrdup(key) };
	return (long)atlas->columns.n - 1;
}

static char *key_of(const struct scenario *sequence)
{
	__autobuf struct buf key = {};

	vec_for_each(step, &sequence->steps)
		key_add(&key, step->text);
	return key_hash(&key);
}

long atlas_sequence(const struct atlas *atlas, enum column_kind kind,
		    const struct scenario *sequence)
{
	__autofree char *key = key_of(sequence);

	return find_column(atlas, kind, key);
}

long atlas_action(const struct atlas *atlas, const struct scenario *scenario,
		  const struct step *step)
{
	__autofree char *action = step_action(scenario, step);

	return find_column(atlas, COLUMN_ACTION, action);
}

void atlas_add_reach(struct atlas *atlas, enum column_kind kind,
		     const struct scenario *sequence, const struct reach *reach)
{
	__autofree char *key = key_of(sequence);
	long own = add_column(atlas, kind, sequence->name, key);

	strv_for_each(pair, &reach->by_action) {
		__autofree char *action = xstrndup(*pair, strcspn(*pair, " "));
		struct charted *charted =
			find_function(atlas, *pair + strlen(action) + 1);
		long column = find_column(atlas, COLUMN_ACTION, action);

		mark(atlas, charted, own);
		if (!charted || kind != COLUMN_WORKLOAD)
			continue;
		if (column == NONE)
			column = add_column(atlas, COLUMN_ACTION, action,
					    action);
		mark(atlas, charted, column);
	}
}

bool atlas_reaches(const struct atlas *atlas, long column, const char *function)
{
	const struct charted *charted = find_function(atlas, function);

	return charted && is_marked(charted, column);
}

size_t atlas_count_workloads(const struct atlas *atlas, const char *function)
{
	const struct charted *charted = find_function(atlas, function);
	size_t count = 0;

	if (charted)
		vec_for_each(column, &charted->columns)
			count += atlas->columns.v[*column].kind ==
				 COLUMN_WORKLOAD;
	return count;
}

static bool read_ranges(struct atlas *atlas, struct charted *charted,
			const char *text)
{
	while (*text) {
		char *end;
		long first = strtol(text, &end, 10);
		long last = *end == '-' ? strtol(end + 1, &end, 10) : first;

		if (end == text || first < 0 || last >= (long)atlas->columns.n)
			return false;
		while (first <= last)
			mark(atlas, charted, first++);
		text = end + (*end == ',');
	}
	return true;
}

static bool read_line(struct atlas *atlas, const char *line)
{
	__autostrv struct strv words = {};
	char *function;
	int kind;

	strv_split_typed(&words, line);
	if (!words.n)
		return true;
	kind = name_index(kind_names, COLUMN_KINDS, words.v[0]);
	if (kind != NONE && words.n > 1) {
		add_column(atlas, kind, words.v[1], words.v[words.n - 1]);
		return true;
	}
	function = strchr(words.v[0], ':');
	if (!function || words.n > 2)
		return false;
	*function++ = '\0';
	return read_ranges(atlas, chart(atlas, words.v[0], function),
			   words.v[1] ?: "");
}

int atlas_parse(struct atlas *atlas, const char *path, const char *text)
{
	__autofree char *copy = xstrdup(text);
	int number = 1;

	for (char *rest = copy; rest; number++)
		if (!read_line(atlas, strsep(&rest, "\n")))
			return fail_at(
				path, number,
				"damaged; 'rxerace coverage --format atlas' makes it anew");
	return 0;
}

int atlas_load(struct atlas *atlas)
{
	__autofree char *path = data_path(ATLAS_FILE);
	__autobuf struct buf text = {};

	return read_text_file(path, MAX_ATLAS_BYTES, &text) ?:
		       atlas_parse(atlas, path, text.data);
}

static void put_ranges(struct buf *out, const struct charted *charted)
{
	const long *columns = charted->columns.v;

	for (size_t first = 0, last; first < charted->columns.n;
	     first = last + 1) {
		for (last = first; last + 1 < charted->columns.n &&
				   columns[last + 1] == columns[last] + 1;)
			last++;
		buf_printf(out, "%s%ld", first ? "," : " ", columns[first]);
		if (last > first)
			buf_printf(out, "-%ld", columns[last]);
	}
}

void atlas_print(struct buf *out, const struct atlas *atlas)
{
	buf_printf(out, "# %s: GPL-2.0\n", "SPDX-License-Identifier");
	buf_puts(out, "# Made by 'rxerace coverage --format atlas'.\n");
	vec_for_each(column, &atlas->columns) {
		buf_printf(out, "%s %s", kind_names[column->kind],
			   column->name);
		if (column->kind != COLUMN_ACTION)
			buf_printf(out, " %s", column->key);
		buf_puts(out, "\n");
	}
	vec_for_each(charted, &atlas->functions) {
		buf_printf(out, "%s:%s", charted->module, charted->function);
		put_ranges(out, charted);
		buf_puts(out, "\n");
	}
}

void atlas_free(struct atlas *atlas)
{
	vec_for_each(column, &atlas->columns) {
		free(column->name);
		free(column->key);
	}
	vec_for_each(charted, &atlas->functions) {
		free(charted->function);
		free(charted->module);
		free(charted->columns.v);
	}
	free(atlas->columns.v);
	free(atlas->functions.v);
	*atlas = (struct atlas){};
}

// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "explore/journal.h"
#include "util/file.h"

static char *places_path(const struct journal *journal)
{
	return xasprintf("%s/places.json", journal->dir);
}

bool journal_load_places(const struct journal *journal, struct places *places)
{
	__autofree char *path = places_path(journal);
	__autobuf struct buf text = {};

	if (!try_read_file(path, &text) &&
	    codec_parse(&places_codec, places, buf_str(&text)))
		return true;
	codec_clear(&places_codec, places);
	return false;
}

int journal_save_places(const struct journal *journal,
			const struct places *places)
{
	__autofree char *text = codec_pretty(&places_codec, places);
	__autofree char *path = places_path(journal);

	return remove_tree(journal->dir) ?: write_text(path, text);
}

/* A line that was cut short is no answer, and its place is tried again. */
static void replay_line(struct places *places, const char *line)
{
	struct trial trial = {};

	if (codec_parse(&trial_codec, &trial, line) &&
	    trial.index < places->all.n)
		place_set_trial(&places->all.v[trial.index], &trial);
	codec_clear(&trial_codec, &trial);
}

int journal_replay(struct journal *journal, struct places *places)
{
	__autofree char *path = xasprintf("%s/journal", journal->dir);
	__autostrv struct strv lines = {};
	__autobuf struct buf text = {};

	journal->fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (journal->fd < 0)
		return fail_at(path, 0, "%m");
	read_fd(journal->fd, &text);
	strv_split(&lines, buf_str(&text), "\n");
	strv_for_each(line, &lines)
		replay_line(places, *line);
	if (lines.n)
		progress("going on with a sweep that had tried %zu places",
			 lines.n);
	return 0;
}

void journal_add(const struct journal *journal, const struct trial *trial)
{
	__autofree char *json = codec_line(&trial_codec, trial);
	__autofree char *line = xasprintf("\n%s\n", json);

	if (write_all(journal->fd, line, strlen(line)))
		fail("cannot write the sweep's journal: %m");
}

void journal_close(struct journal *journal)
{
	close_fd(&journal->fd);
	free(journal->dir);
}

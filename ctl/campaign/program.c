// SPDX-License-Identifier: GPL-2.0
/*
 * A reporter's own program as a sequence. It is compiled on the host, and runs only in
 * the guest. Its other threads are the rivals that it was written with, so parking one
 * while nothing else happens is a disturbance too.
 */
#include <stdlib.h>
#include <string.h>

#include "campaign/campaign.h"
#include "scenario/kconfig.h"
#include "util/file.h"
#include "util/spawn.h"
#include "vm/kernel/cache.h"

#define MAX_PROGRAM_BYTES (64 << 20)
/* The addresses that syzkaller's programs use, and ours. */
#define DEVICE_LINE "device  r0 172.20.20.170/24 192.0.2.1/24 fe80::aa/64"

/* A program may spend a while on its set-up, and each run takes all of its time. */
static const int time_limits[] = { 1, 4, 16 };

/* A guest has only the modules that its scenario names. A program names these link types. */
static const struct {
	const char *word;
	const char *module;
	const char *option;
} link_types[] = {
	{ "siw", "siw" },
	{ "veth", "veth", "VETH" },
	{ "vlan", "8021q", "VLAN_8021Q" },
	{ "macvlan", "macvlan", "MACVLAN" },
	{ "bond", "bonding", "BONDING" },
	{ "bridge", "bridge", "BRIDGE" },
};

struct source {
	const char *file;
	const char *name;
	struct buf contents;
};

static int fill_entry(const char *dir, void *data)
{
	struct source *source = data;
	__autofree char *path = xasprintf("%s/%s", dir, source->name);
	__autofree char *copy = xasprintf("%s.c", path);

	if (skip_prefix(buf_str(&source->contents), "\177ELF"))
		return write_file(path, source->contents.data,
				  source->contents.len, 0777);
	if (normalise_text(source->file, &source->contents) ||
	    write_text(copy, source->contents.data))
		return -1;
	return run_announced(ARGV("gcc", "-O1", "-w", "-pthread", "-o", path,
				  copy),
			     "compiling %s", source->file);
}

char *program_prepare(const char *file)
{
	DEFINE_SCRATCH_FILE(input);
	__autobuf struct buf contents = {};
	__autofree char *hash = NULL;
	__autofree char *name = NULL;
	__autofree char *dir = NULL;
	struct source source = { file };
	int err;

	if (input_open(&input, file, file, MAX_PROGRAM_BYTES) ||
	    read_file(input.path, &contents))
		return NULL;
	hash = key_hash(&contents);
	name = xasprintf("repro-%.8s", hash);
	dir = cache_path("input/%s", hash);
	source.name = name;
	source.contents = take_over(&contents);
	err = cache_make(dir, fill_entry, &source);
	buf_free(&source.contents);
	return err ? NULL : xasprintf("%s/%s", dir, name);
}

static void find_modules(struct strv *modules, const struct campaign *campaign,
			 const char *program)
{
	const struct aim *aim = campaign->aim;
	__autobuf struct buf bytes = {};

	for (int role = 0; role < AIM_ROLES; role++) {
		strv_for_each(function, &aim->functions[role]) {
			const struct charted *charted =
				atlas_function(aim->atlas, *function);

			if (charted)
				strv_add_unique(modules, charted->module);
		}
	}
	try_read_file(program, &bytes);
	for (size_t i = 0; i < ARRAY_SIZE(link_types); i++)
		if (memmem(buf_str(&bytes), bytes.len, link_types[i].word,
			   strlen(link_types[i].word)) &&
		    (!link_types[i].option ||
		     config_value(buf_str(&campaign->kernel->config),
				  link_types[i].option)))
			strv_add_unique(modules, link_types[i].module);
}

static struct scenario *sequence_for(const char *program,
				     const struct strv *modules, int seconds)
{
	__autofree char *path = xasprintf("%s.race", program);
	__autobuf struct buf text = {};

	buf_printf(&text, "file    %s\norder   free\npatience %d\n",
		   base_name(program), seconds + 3);
	strv_for_each(module, modules)
		buf_printf(&text, "needs   module %s\n", *module);
	buf_printf(&text, DEVICE_LINE "\napp: run-for %d ./%s\n", seconds,
		   base_name(program));
	return scenario_parse(path, text.data);
}

static bool gets_there(struct campaign *campaign,
		       const struct scenario *sequence)
{
	struct kernel *kernel = campaign->tracer ?: campaign->kernel;
	__cleanup(session_end) struct session session =
		campaign_session(campaign, kernel);
	struct reach *reach;
	bool does;

	if (!campaign->aim->root || campaign_equip(campaign, kernel, sequence))
		return true;
	reach = reach_of(&session, sequence,
			 RUN_REACH | RUN_RECORD_AGAIN | RUN_UNAUDITED);
	does = reach->verdict != VERDICT_CLEAN ||
	       reach_has(reach, campaign->aim->root);
	codec_free(&reach_codec, reach);
	return does;
}

int campaign_add_program(struct campaign *campaign, const char *program)
{
	__autoscenario struct scenario *sequence = NULL;
	__autostrv struct strv modules = {};
	struct lead *lead;
	bool is_enough = false;

	find_modules(&modules, campaign, program);
	for (size_t i = 0; !is_enough && i < ARRAY_SIZE(time_limits); i++) {
		scenario_free(sequence);
		sequence = sequence_for(program, &modules, time_limits[i]);
		if (!sequence)
			return -1;
		progress("running the program for up to %d s", time_limits[i]);
		is_enough = gets_there(campaign, sequence);
	}
	if (!is_enough)
		progress("the program was not seen to reach %s",
			 campaign->aim->root);
	lead = campaign_add(campaign, sequence, is_enough ? 1 : 0.1);
	lead->owned = take_over(&sequence);
	lead->exploration.purpose = xstrdup("with one thread held back");
	strv_add(&lead->exploration.rivals, "idle 0.2");
	return 0;
}

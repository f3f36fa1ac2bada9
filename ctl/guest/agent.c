// SPDX-License-Identifier: GPL-2.0
/* The guest's end of the channel. Each request ends in a "done" message. */
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "guest/agent.h"
#include "guest/audit.h"
#include "ops/netlink.h"
#include "protocol/cpio.h"
#include "scenario/provider.h"
#include "util/file.h"

static int unpack(struct channel *channel, size_t size)
{
	int err;

	while (channel->in.len < size)
		if (channel_fill(channel))
			return -1;
	err = cpio_extract(channel->in.data, size);
	buf_drop_front(&channel->in, size);
	return err;
}

/* A stock driver has no such parameter, and is only slower for it. */
static void set_max_gids(int max_gids)
{
	__autofree char *value = xasprintf("%d", max_gids);

	for_each_provider(provider) {
		__autofree char *path = xasprintf(
			"/sys/module/%s/parameters/max_gids", provider->module);

		write_to_path(path, value);
	}
}

static int load(struct runner *runner, const struct load_request *request)
{
	struct scenario *scenario =
		scenario_parse(request->path, request->text);

	runner->timeout = request->timeout;
	if (scenario && request->is_variant && runner_recast(runner, scenario))
		return 0;
	if (runner->scenario)
		runner_unload(runner);
	runner->scenario = scenario;
	runner->is_variant = request->is_variant;
	runner->is_new = true;
	if (!scenario)
		return -1;
	if (request->sets_max_gids)
		set_max_gids(request->max_gids);
	setenv("PATH", request->search_path, 1);
	if (make_directories(request->dir) || chdir(request->dir))
		return fail("cannot enter %s: %m", request->dir);
	return 0;
}

static void survey_points(struct runner *runner,
			  const struct points_request *request,
			  struct done_facts *done)
{
	__autobuf struct buf points = {};

	try_read_file(ENGINE_DIR "/device_points", &points);
	strv_split(&done->device_points, buf_str(&points), "\n");
	strv_for_each(function, &request->functions)
		if (engine_command(runner, "check %s", *function))
			pairs_set(&done->refusals, *function, runner->refusal);
}

/* Returns the status for @done. */
static int carry_out(struct runner *runner, const struct message *request,
		     struct done_facts *done)
{
	switch (request->kind) {
	case REQUEST_UNPACK:
		return unpack(runner->channel, request->unpack.size);
	case REQUEST_LOAD:
		return load(runner, &request->load);
	case REQUEST_POINTS:
		survey_points(runner, &request->points, done);
		return 0;
	case REQUEST_SHELL:
		/* Open files would keep the user from unloading the engine. */
		runner_close_engine(runner);
		return agent_shell(runner->channel, &request->shell);
	case REQUEST_RUN:
	case REQUEST_AUDIT:
		if (!runner->scenario)
			return fail("no scenario is loaded");
		if (request->kind == REQUEST_RUN)
			runner_run(runner, &request->run, done);
		else
			runner_audit(runner, &request->audit, done);
		return 0;
	default:
		return fail("the host's request is garbled");
	}
}

static void serve(struct runner *runner, const char *line)
{
	__automessage struct message end = { MESSAGE_DONE, .done = {} };
	__automessage struct message request = {};
	struct done_facts *done = &end.done;

	message_parse(&request, line);
	send_baseline(runner);
	done->status = carry_out(runner, &request, done);
	if (done->status < 0)
		report_problem(runner, VERDICT_ERROR, 0, "in the guest: %s",
			       last_failure());

	/* The taint is read first, so that the log has the report behind it. */
	done->taint = read_taint(runner);
	catch_up(runner);
	done->broken = runner->broken;
	done->sent = runner->channel->queued;
	message_queue(runner->channel, &end);
	runner->channel->queued = 0;
}

/* An object may hold several descriptors, and a process starts with room for 1024. */
static void make_room_for_objects(void)
{
	const rlim_t wanted = 8L * MAX_OBJECTS;
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur >= wanted)
		return;
	limit.rlim_cur = wanted;
	if (limit.rlim_max < wanted)
		limit.rlim_max = wanted;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static int serve_host(int channel_fd, bool owns_guest)
{
	struct channel channel = { .fd = channel_fd };
	struct runner runner = { .channel = &channel,
				 .owns_guest = owns_guest };
	__autobuf struct buf old_events = {};
	char *line;

	make_room_for_objects();
	if (runner_open(&runner))
		return EXIT_HARNESS;
	set_link_up(&(struct object){ .netdev = "lo" }, true);
	read_fd(runner.trace, &old_events);
	if (owns_guest)
		order_prepare_guest(&runner);
	take_baseline(&runner);
	tell_host(&runner, MESSAGE_READY);
	channel.queued = 0;

	while (!channel_flush(&channel) && (line = channel_receive(&channel))) {
		serve(&runner, line);
		free(line);
	}
	if (runner.scenario)
		runner_unload(&runner);
	channel_close(&channel);
	return EXIT_CLEAN;
}

int agent_main(int channel_fd)
{
	return serve_host(channel_fd, true);
}

/* Only a kernel whose owner has loaded the engine gets more modules from us. */
int agent_here(int channel_fd)
{
	if (file_exists(ENGINE_DIR "/control")) {
		load_module("rdma_ucm");
		load_module(DEFAULT_PROVIDER->module);
		load_module("dummy");
	}
	return serve_host(channel_fd, false);
}

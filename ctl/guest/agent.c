// SPDX-License-Identifier: GPL-2.0
/* The guest's end of the channel. Each request ends in a "done" message. */
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "guest/agent.h"
#include "guest/audit.h"
#include "ops/netlink.h"
#include "protocol/cpio.h"
#include "util/file.h"

static int unpack(struct runner *runner, struct json_object *request)
{
	struct channel *channel = runner->channel;
	size_t size = get_int(request, "size");
	int err;

	while (channel->in.len < size)
		if (channel_fill(channel))
			return -1;
	err = cpio_extract(channel->in.data, size);
	buf_drop_front(&channel->in, size);
	return err;
}

static int load(struct runner *runner, struct json_object *request)
{
	if (runner->scenario)
		runner_unload(runner);
	runner->timeout = (int)get_int(request, "timeout");
	runner->scenario = scenario_parse(get_text(request, "path"),
					  get_text(request, "text"));
	if (!runner->scenario)
		return -1;
	/* Stock rxe has no such parameter, and is only slower for it. */
	if (get(request, "max_gids"))
		write_to_path("/sys/module/rdma_rxe/parameters/max_gids",
			      get_text(request, "max_gids"));
	setenv("PATH", get_text(request, "search_path"), 1);
	if (make_directories(get_text(request, "dir")) ||
	    chdir(get_text(request, "dir")))
		return fail("cannot enter %s: %m", get_text(request, "dir"));
	return 0;
}

static void survey_points(struct runner *runner, struct json_object *request,
			  struct json_object *done)
{
	struct json_object *refusals =
		set(done, "refusals", json_object_new_object());
	__autobuf struct buf points = {};

	try_read_file(ENGINE_DIR "/device_points", &points);
	set_text(done, "device_points", buf_str(&points));
	json_for_each(entry, request, "functions") {
		const char *function = get_text(entry, "function");

		if (engine_command(runner, "check %s", function))
			set_text(refusals, function, runner->refusal);
	}
}

static void serve(struct runner *runner, struct json_object *request)
{
	struct json_object *done;
	int status = 0;

	send_baseline(runner);
	if (text_is(request, "is", "audit") && runner->scenario) {
		runner_audit(runner);
		return;
	}
	if (text_is(request, "is", "run") && runner->scenario) {
		runner_run(runner, request);
		return;
	}
	if (text_is(request, "is", "unpack"))
		status = unpack(runner, request);
	if (text_is(request, "is", "load"))
		status = load(runner, request);
	if (text_is(request, "is", "shell")) {
		/* Open files would keep the user from unloading the engine. */
		runner_close_engine(runner);
		status = agent_shell(runner->channel, request);
	}
	if (status < 0)
		report_problem(runner, "error", 0, "in the guest: %s",
			       last_failure());
	done = message_new("done");
	if (text_is(request, "is", "points"))
		survey_points(runner, request, done);
	set_int(done, "status", status);
	finish_request(runner, done);
}

static int serve_host(int channel_fd, bool owns_guest)
{
	struct channel channel = { .fd = channel_fd };
	struct runner runner = { .channel = &channel,
				 .owns_guest = owns_guest };
	__autobuf struct buf old_events = {};
	struct json_object *message;
	struct utsname name;

	if (runner_open(&runner) || uname(&name))
		return EXIT_HARNESS;
	set_link_up(&(struct object){ .netdev = "lo" }, true);
	read_fd(runner.trace, &old_events);
	take_baseline(&runner);
	message = message_new("ready");
	set_text(message, "kernel", name.release);
	channel_queue(&channel, message);
	channel.queued = 0;

	while (!channel_flush(&channel) &&
	       (message = channel_receive(&channel))) {
		serve(&runner, message);
		json_object_put(message);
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
		load_module("rdma_rxe");
		load_module("dummy");
	}
	return serve_host(channel_fd, false);
}

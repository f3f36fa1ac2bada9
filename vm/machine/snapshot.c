// SPDX-License-Identifier: GPL-2.0
/*
 * Saving and restoring a booted guest through QMP. With x-ignore-shared, a
 * migration leaves out memory that a file backs, so a restore copies none.
 */
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/file.h"
#include "util/json.h"
#include "vm/machine/machine.h"

#define QMP_TIMEOUT_S 120
#define STATUS_POLL_US 1000

static int send_with_fd(int socket, const char *text, int fd)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(int))];
	} control = { .header = { .cmsg_len = CMSG_LEN(sizeof(int)),
				  .cmsg_level = SOL_SOCKET,
				  .cmsg_type = SCM_RIGHTS } };
	struct iovec data = { (void *)text, strlen(text) };
	struct msghdr message = {
		.msg_iov = &data,
		.msg_iovlen = 1,
		.msg_control = fd < 0 ? NULL : &control,
		.msg_controllen = fd < 0 ? 0 : sizeof(control),
	};

	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	return sendmsg(socket, &message, MSG_NOSIGNAL) < 0 ? -1 : 0;
}

static void set_timeouts(int socket)
{
	const struct timeval limit = { .tv_sec = QMP_TIMEOUT_S };

	setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
	setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
}

/* Skips the greeting and events. The reply is the caller's. */
static struct json_object *query(struct machine *machine, const char *name,
				 const char *arguments, int fd)
{
	__autofree char *text = xasprintf(
		"{\"execute\":\"%s\",\"arguments\":{%s}}\n", name, arguments);
	char *line;

	if (send_with_fd(machine->monitor.fd, text, fd))
		return NULL;
	while ((line = channel_receive(&machine->monitor))) {
		struct json_object *reply = json_tokener_parse(line);

		free(line);
		if (get(reply, "return") || get(reply, "error"))
			return reply;
		json_object_put(reply);
	}
	return NULL;
}

static int execute(struct machine *machine, const char *name,
		   const char *arguments, int fd)
{
	__autojson struct json_object *reply =
		query(machine, name, arguments, fd);

	if (!reply)
		return fail("QEMU stopped before '%s'", name);
	if (get(reply, "error"))
		return fail("QEMU refused '%s': %s", name,
			    get_text(get(reply, "error"), "desc"));
	return 0;
}

/* Returns our end of the migration stream. */
static int begin_migration(struct machine *machine, const char *command)
{
	int ends[2], err;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail("cannot make a socket pair: %m");
	set_timeouts(machine->monitor.fd);
	set_timeouts(ends[0]);
	err = execute(machine, "qmp_capabilities", "", -1) ||
	      execute(machine, "migrate-set-capabilities",
		      "\"capabilities\":[{\"capability\":\"x-ignore-shared\",\"state\":true}]",
		      -1) ||
	      execute(machine, "getfd", "\"fdname\":\"state\"", ends[1]) ||
	      execute(machine, command, "\"uri\":\"fd:state\"", -1);
	close(ends[1]);
	if (err)
		close_fd(&ends[0]);
	return ends[0];
}

static int await_migration(struct machine *machine)
{
	double deadline = now() + QMP_TIMEOUT_S;

	while (now() < deadline) {
		__autojson struct json_object *reply =
			query(machine, "query-migrate", "", -1);

		if (!reply || text_is(get(reply, "return"), "status", "failed"))
			break;
		if (text_is(get(reply, "return"), "status", "completed"))
			return 0;
		usleep(STATUS_POLL_US);
	}
	return fail("QEMU could not save or restore the guest");
}

/* The guest is saved running, so it is running once it is restored. */
int snapshot_save(struct machine *machine, const char *path)
{
	__autoclose int stream = begin_migration(machine, "migrate");
	__autobuf struct buf state = {};

	if (stream < 0)
		return -1;
	if (read_fd(stream, &state))
		return fail("cannot read the guest's state: %m");
	return await_migration(machine) ?:
		       write_file(path, state.data, state.len, 0666);
}

int snapshot_load(struct machine *machine, const char *path)
{
	__autoclose int stream = begin_migration(machine, "migrate-incoming");
	__autobuf struct buf state = {};

	if (stream < 0 || read_file(path, &state))
		return -1;
	if (write_all(stream, state.data, state.len))
		return fail("QEMU did not take the guest's state: %m");
	close_fd(&stream);
	return await_migration(machine);
}

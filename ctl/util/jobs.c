// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/channel.h"
#include "util/file.h"
#include "util/jobs.h"
#include "util/spawn.h"

/* A worker is busy with @job while its channel is open. */
struct worker {
	pid_t pid;
	struct channel channel;
	size_t job;
};

static __noreturn void work(const struct jobs *jobs, int fd)
{
	struct channel channel = { .fd = fd };
	size_t index;

	while (read(fd, &index, sizeof(index)) == sizeof(index)) {
		void *answer = jobs->work(index, jobs->data);
		__autofree char *line = codec_line(jobs->codec, answer);

		channel_queue(&channel, line);
		channel_flush(&channel);
		codec_free(jobs->codec, answer);
	}
	if (jobs->finish)
		jobs->finish(jobs->data);
	_exit(EXIT_CLEAN);
}

static void hire(const struct jobs *jobs, struct worker *worker)
{
	int ends[2];

	worker->channel.fd = -1;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return;
	worker->pid = fork_dependent(SIGKILL);
	if (!worker->pid)
		work(jobs, ends[1]);
	close(ends[1]);
	worker->channel.fd = ends[0];
}

/* Later workers hold copies of the socket, so closing it would say nothing. */
static void dismiss(struct worker *worker)
{
	shutdown(worker->channel.fd, SHUT_RDWR);
	channel_close(&worker->channel);
	if (worker->pid > 0)
		wait_status(worker->pid);
	worker->pid = 0;
}

static void assign(const struct jobs *jobs, struct worker *worker, size_t *next)
{
	if (*next >= jobs->count) {
		dismiss(worker);
		return;
	}
	if (worker->pid <= 0)
		hire(jobs, worker);
	worker->job = (*next)++;
	write_all(worker->channel.fd, &worker->job, sizeof(worker->job));
}

static void *read_answer(const struct jobs *jobs, const char *line)
{
	void *answer = xzalloc(jobs->codec->size);

	if (line && codec_parse(jobs->codec, answer, line))
		return answer;
	codec_free(jobs->codec, answer);
	return NULL;
}

static void hear(const struct jobs *jobs, struct worker *worker, size_t *next)
{
	bool died = channel_fill(&worker->channel);
	__autofree char *line = channel_take(&worker->channel);

	if (!line && !died)
		return;
	if (died)
		dismiss(worker);
	if (!jobs->done(worker->job, read_answer(jobs, line), jobs->data))
		*next = jobs->count;
	assign(jobs, worker, next);
}

static void run_in_parallel(const struct jobs *jobs)
{
	__autofree struct worker *workers =
		xzalloc(jobs->workers * sizeof(*workers));
	__autofree struct pollfd *fds = xzalloc(jobs->workers * sizeof(*fds));
	size_t next = 0;

	for (int i = 0; i < jobs->workers; i++) {
		workers[i].channel.fd = -1;
		assign(jobs, &workers[i], &next);
	}
	for (;;) {
		bool busy = false;

		for (int i = 0; i < jobs->workers; i++) {
			fds[i] = (struct pollfd){ workers[i].channel.fd, POLLIN,
						  0 };
			busy |= fds[i].fd >= 0;
		}
		if (!busy)
			return;
		poll(fds, jobs->workers, -1);
		for (int i = 0; i < jobs->workers; i++)
			if (fds[i].revents)
				hear(jobs, &workers[i], &next);
	}
}

void jobs_run(const struct jobs *jobs)
{
	if (jobs->workers > 1 && jobs->count > 1) {
		run_in_parallel(jobs);
		return;
	}
	for (size_t i = 0; i < jobs->count; i++)
		if (!jobs->done(i, jobs->work(i, jobs->data), jobs->data))
			break;
	if (jobs->finish)
		jobs->finish(jobs->data);
}

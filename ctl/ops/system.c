// SPDX-License-Identifier: GPL-2.0
/* Modules, programs, files and workqueues. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ops/ops.h"
#include "util/file.h"
#include "util/spawn.h"

static void keep_output(struct answer *answer, int output)
{
	off_t size = lseek(output, 0, SEEK_END);
	off_t start = size < OUTPUT_SIZE ? 0 : size - OUTPUT_SIZE + 1;
	ssize_t len = pread(output, answer->output, OUTPUT_SIZE - 1, start);

	answer->output[len < 0 ? 0 : len] = '\0';
}

static int run_program(struct call *call, const char *const *argv)
{
	__autoclose int output = memfd_create("output", MFD_CLOEXEC);
	int status = 0, err;
	pid_t pid = 0;

	/* Its own process group lets the runner kill all that it starts. */
	err = output < 0 ?
		      -errno :
		      start_program(&pid, argv, output, POSIX_SPAWN_SETPGROUP);
	if (err)
		return err;
	call->answer->child = pid;
	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		;
	call->answer->child = 0;
	keep_output(call->answer, output);
	if (WIFSIGNALED(status))
		set_field(call, "status", "SIG%s",
			  sigabbrev_np(WTERMSIG(status)) ?: "RT");
	else if (status)
		set_field(call, "status", "%d", WEXITSTATUS(status));
	return status ? RESULT_FAILED : 0;
}

static int op_run(struct call *call)
{
	const char *argv[MAX_LINE_BYTES / 2 + 1] = {};

	for (size_t i = 0; i < call->step->args.n; i++)
		argv[i] = call->step->args.v[i].text;
	return argv[0] ? run_program(call, argv) : -EINVAL;
}

static int op_load(struct call *call)
{
	return run_program(call, ARGV("modprobe", arg_at(call, 0)->text));
}

static int unload_module(const char *module)
{
	char name[MAX_NAME_BYTES + 1];

	copy_string(name, module, sizeof(name));
	replace_char(name, '-', '_');
	return result_of(syscall(SYS_delete_module, name, O_NONBLOCK));
}

static int op_unload(struct call *call)
{
	return unload_module(arg_at(call, 0)->text);
}

void unload_soiled_modules(struct call *call)
{
	vec_for_each(step, &call->scenario->steps)
		if (step->op->flags & OP_SOILS_MODULE)
			unload_module(step->op->module);
}

static int op_write(struct call *call)
{
	return write_to_path(arg_at(call, 0)->text, arg_at(call, 1)->text);
}

static int op_read(struct call *call)
{
	__autoclose int fd = open(arg_at(call, 0)->text, O_RDONLY | O_CLOEXEC);
	char text[256] = "";

	if (fd < 0 || read(fd, text, sizeof(text) - 1) < 0)
		return -errno;
	set_field(call, "text", "%s", text);
	return 0;
}

static int op_mkdir(struct call *call)
{
	return result_of(mkdir(arg_at(call, 0)->text, 0755));
}

static int op_symlink(struct call *call)
{
	return result_of(symlink(arg_at(call, 0)->text, arg_at(call, 1)->text));
}

static int op_unlink(struct call *call)
{
	return result_of(remove(arg_at(call, 0)->text));
}

static int op_drain(struct call *call)
{
	return write_to_path(ENGINE_DIR "/drain", arg_at(call, 0)->text);
}

static const struct op system_ops[] = {
	{ "run TEXT...", op_run, OP_SOILS_GUEST | OP_SOILS_PROCESS, "status" },
	{ "load MODULE", op_load, OP_SOILS_GUEST, "status" },
	{ "unload MODULE", op_unload, OP_SOILS_GUEST },
	{ "write TEXT TEXT", op_write, OP_SOILS_GUEST },
	{ "read TEXT", op_read, OP_SEES_GIDS, "text" },
	{ "mkdir TEXT", op_mkdir, OP_SOILS_GUEST },
	{ "symlink TEXT TEXT", op_symlink, OP_SOILS_GUEST },
	{ "unlink TEXT", op_unlink, OP_SOILS_GUEST },
	{ "drain WORD", op_drain },
	{}
};
register_ops(system_ops);

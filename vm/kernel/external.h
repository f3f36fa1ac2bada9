/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Compiling directories as external modules. Each kernel has one place for
 * this, so that make compiles only what differs from the last time.
 */
#ifndef RXERACE_EXTERNAL_H
#define RXERACE_EXTERNAL_H

#include "vm/kernel/kernel.h"

/*
 * struct job - one build of modules
 * @basis: the key of all that make does not watch. When it changes, so does
 *	@work.
 * @out: the cache entry that gets the modules and their exports
 * @work: holds a shadow for each subsystem, so that none sees another's past
 * @shadows: those that are in use
 * @symvers: the exports of the directories that are done
 * @make_args, @includes: what make and the preprocessor get besides
 */
struct job {
	const struct kernel *kernel;
	struct buf basis;
	const char *out;
	char *work;
	struct strv shadows;
	struct strv symvers;
	struct strv make_args;
	struct strv includes;
	int (*build)(struct job *job);
	const void *subject;
};

/* Any other kernel's name already stands for the whole of its source. */
bool is_users_build(const struct kernel *kernel);

void job_free(struct job *job);
/* Sets @job->basis, and adds to @key all else that every module depends on. */
int job_prepare(struct job *job, struct buf *key);
/* Makes the cache entry @dir with @job->build, unless it is there. */
int job_run(struct job *job, const char *dir);

/* For @build. The top of the shadow that has @file, up to date; or NULL. */
const char *job_shadow(struct job *job, const char *file);
/* The same for the shadow that has the providers, and now our driver too. */
const char *job_driver_shadow(struct job *job);
/* Builds @top/@dir, and keeps each module under it. @what is for messages. */
int job_make(struct job *job, const char *top, const char *dir,
	     const char *what);
/* Fails unless a build of @what has kept the module that @object names. */
int job_expect(const struct job *job, const char *object, const char *what);

#endif

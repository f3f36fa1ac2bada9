/* SPDX-License-Identifier: GPL-2.0 */
/* Files and directories. Unless it says otherwise, each reports its failure. */
#ifndef RXERACE_FILE_H
#define RXERACE_FILE_H

#include <sys/types.h>

#include "util/util.h"

void close_fd(int *fd);
#define __autoclose __cleanup(close_fd)

bool file_exists(const char *path);
bool is_directory(const char *path);
const char *base_name(const char *path);
/* @path is @dir, or is in it. Only their texts are compared. */
bool path_is_under(const char *path, const char *dir);
char *dir_name(const char *path);

/* These three are silent, and set errno. The readers append. */
int read_fd(int fd, struct buf *contents);
int try_read_file(const char *path, struct buf *contents);
int write_all(int fd, const void *data, size_t len);
/* One write in place, as a kernel file needs. Silent; returns -errno. */
int write_to_path(const char *path, const char *text);
/* Likewise reads its first line. Allocates nothing, so an actor may call it. */
int read_from_path(const char *path, char *line, size_t size);

int read_file(const char *path, struct buf *contents);
/*
 * Reads what a person saved, as UTF-8 with LF line ends and no byte order mark.
 * Refuses binary files, and any that is longer than @limit bytes.
 */
int read_text_file(const char *path, size_t limit, struct buf *text);
int normalise_text(const char *name, struct buf *text);

/* Makes the parents, and replaces @path in one step. */
int write_file(const char *path, const void *data, size_t len, mode_t mode);
int write_text(const char *path, const char *text);
int copy_file(const char *from, const char *to);
int make_directories(const char *path);
int make_parents(const char *path);
int remove_tree(const char *path);

/*
 * A file that has no name, and so cannot be left behind. The programs that we
 * run meanwhile inherit it, and open it by its @path.
 */
struct scratch_file {
	int fd;
	char path[32];
};

int scratch_open(struct scratch_file *file, const struct buf *contents);
void scratch_close(struct scratch_file *file);
#define DEFINE_SCRATCH_FILE(name) \
	__cleanup(scratch_close) struct scratch_file name = { .fd = -1 }

/* Appends the sorted names in @dir that end in @suffix; silent. */
void list_directory(struct strv *names, const char *dir, const char *suffix);

/* The path of a program in $PATH, or NULL; silent. */
char *find_program(const char *name);
/* This program's own path. */
const char *self_path(void);
/* A file that ships with rxerace, in the checkout or the installed tree. */
char *data_path(const char *relative);

#endif

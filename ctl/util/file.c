// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <iconv.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"

void close_fd(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

bool file_exists(const char *path)
{
	return !access(path, F_OK);
}

bool is_directory(const char *path)
{
	struct stat info;

	return !stat(path, &info) && S_ISDIR(info.st_mode);
}

const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool path_is_under(const char *path, const char *dir)
{
	const char *rest = skip_prefix(path, dir);

	return rest && (*rest == '/' || !*rest);
}

char *dir_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	if (!slash)
		return xstrdup(".");
	return xstrndup(path, slash == path ? 1 : slash - path);
}

static int read_at_most(int fd, size_t limit, struct buf *contents)
{
	char block[16384];

	while (contents->len <= limit) {
		ssize_t len = read(fd, block, sizeof(block));

		if (len > 0)
			buf_add(contents, block, len);
		else if (!len || errno != EINTR)
			return (int)len;
	}
	errno = EFBIG;
	return -1;
}

int read_fd(int fd, struct buf *contents)
{
	return read_at_most(fd, SIZE_MAX, contents);
}

int try_read_file(const char *path, struct buf *contents)
{
	__autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? -1 : read_fd(fd, contents);
}

int read_file(const char *path, struct buf *contents)
{
	return try_read_file(path, contents) ? fail_at(path, 0, "%m") : 0;
}

static int convert_utf16(const char *name, struct buf *text)
{
	size_t in_left = text->len, size = text->len * 2, out_left = size;
	__autofree char *utf8 = xzalloc(size);
	char *in = text->data, *out = utf8;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	size_t status = (size_t)-1;

	if ((intptr_t)converter != -1) {
		status = iconv(converter, &in, &in_left, &out, &out_left);
		iconv_close(converter);
	}
	if (status == (size_t)-1)
		return fail_at(name, 0, "bad UTF-16; save it as UTF-8");
	text->len = 0;
	buf_add(text, utf8, size - out_left);
	return 0;
}

int normalise_text(const char *name, struct buf *text)
{
	size_t len = 0;
	int line = 1;

	buf_add(text, "", 0);
	if ((skip_prefix(text->data, "\xff\xfe") ||
	     skip_prefix(text->data, "\xfe\xff")) &&
	    convert_utf16(name, text))
		return -1;
	if (skip_prefix(text->data, "\xef\xbb\xbf"))
		buf_drop_front(text, 3);
	for (size_t i = 0; i < text->len; i++) {
		char c = text->data[i];

		if (!c)
			return fail_at(name, line,
				       "NUL byte: this is not text");
		if (c == '\r' && (text->data[i + 1] == '\n' ||
				  !strncmp(&text->data[i + 1], "\r\n", 2)))
			continue;
		if (c == '\r')
			c = '\n';
		line += c == '\n';
		text->data[len++] = c;
	}
	text->len = len;
	text->data[len] = '\0';
	return 0;
}

int read_text_file(const char *path, size_t limit, struct buf *text)
{
	__autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0 && !read_at_most(fd, limit, text))
		return normalise_text(path, text);
	if (errno == EFBIG)
		return fail_at(path, 0, "longer than the limit of %zu bytes",
			       limit);
	return fail_at(path, 0, "%m");
}

int write_all(int fd, const void *data, size_t len)
{
	const char *rest = data;

	while (len) {
		ssize_t done = write(fd, rest, len);

		if (done < 0 && errno == EINTR)
			continue;
		if (done < 0)
			return -1;
		rest += done;
		len -= done;
	}
	return 0;
}

int write_to_path(const char *path, const char *text)
{
	__autoclose int fd =
		open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);

	return fd < 0 || write(fd, text, strlen(text)) < 0 ? -errno : 0;
}

int read_from_path(const char *path, char *line, size_t size)
{
	__autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t len = fd < 0 ? -1 : read(fd, line, size - 1);

	if (len < 0)
		return -errno;
	line[len] = '\0';
	line[strcspn(line, "\n")] = '\0';
	return 0;
}

int write_file(const char *path, const void *data, size_t len, mode_t mode)
{
	__autofree char *draft = xasprintf("%s.%d~", path, getpid());
	__autoclose int fd = -1;

	if (make_parents(path))
		return -1;
	fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
	if (fd >= 0 && !write_all(fd, data, len) && !rename(draft, path))
		return 0;
	fail("cannot write %s: %m", path);
	unlink(draft);
	return -1;
}

int write_text(const char *path, const char *text)
{
	return write_file(path, text, strlen(text), 0666);
}

int copy_file(const char *from, const char *to)
{
	__autobuf struct buf contents = {};

	if (read_file(from, &contents))
		return -1;
	return write_file(to, contents.data, contents.len,
			  access(from, X_OK) ? 0666 : 0777);
}

int make_directories(const char *path)
{
	if (is_directory(path))
		return 0;
	if (make_parents(path))
		return -1;
	if (mkdir(path, 0777) && !(errno == EEXIST && is_directory(path)))
		return fail("cannot make the directory %s: %m", path);
	return 0;
}

int make_parents(const char *path)
{
	__autofree char *parent = dir_name(path);

	return streq(parent, path) ? 0 : make_directories(parent);
}

static int remove_entry(const char *path, const struct stat *info, int type,
			struct FTW *walk)
{
	return remove(path) ? fail("cannot remove %s: %m", path) : 0;
}

int remove_tree(const char *path)
{
	struct stat info;

	if (lstat(path, &info))
		return 0;
	return nftw(path, remove_entry, 32, FTW_DEPTH | FTW_PHYS);
}

int scratch_open(struct scratch_file *file, const struct buf *contents)
{
	file->fd = memfd_create("rxerace", 0);
	if (file->fd < 0 || write_all(file->fd, contents->data, contents->len))
		return fail("cannot make a scratch file: %m");
	snprintf(file->path, sizeof(file->path), "/proc/self/fd/%d", file->fd);
	return 0;
}

void scratch_close(struct scratch_file *file)
{
	close_fd(&file->fd);
}

void list_directory(struct strv *names, const char *dir, const char *suffix)
{
	__autostrv struct strv found = {};
	DIR *stream = opendir(dir);
	const struct dirent *entry;

	if (!stream)
		return;
	while ((entry = readdir(stream)))
		if (!streq(entry->d_name, ".") && !streq(entry->d_name, "..") &&
		    ends_with(entry->d_name, suffix))
			strv_add(&found, entry->d_name);
	closedir(stream);
	strv_sort(&found);
	strv_add_all(names, &found);
}

char *find_program(const char *name)
{
	__autostrv struct strv dirs = {};

	strv_split(&dirs, getenv("PATH") ?: "", ":");
	strv_for_each(dir, &dirs) {
		char *path = xasprintf("%s/%s", *dir, name);

		if (!access(path, X_OK) && !is_directory(path))
			return path;
		free(path);
	}
	return NULL;
}

const char *self_path(void)
{
	static char path[PATH_MAX];

	if (!*path && readlink("/proc/self/exe", path, sizeof(path) - 1) < 0)
		copy_string(path, program_invocation_name, sizeof(path));
	return path;
}

char *data_path(const char *relative)
{
	__autofree char *bin = dir_name(self_path());
	__autofree char *top = dir_name(bin);
	__autofree char *installed = xasprintf("%s/share/rxerace", top);

	return xasprintf("%s/%s", is_directory(installed) ? installed : top,
			 relative);
}

// SPDX-License-Identifier: GPL-2.0
/* See Documentation/driver-api/early-userspace/buffer-format.rst. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"
#include "protocol/cpio.h"
#include "protocol/layout.h"

#define MAGIC "070701"
#define TRAILER "TRAILER!!!"
#define HEADER_SIZE 110
#define CONSOLE_MAJOR 5
#define CONSOLE_MINOR 1

enum {
	FIELD_MODE = 1,
	FIELD_FILE_SIZE = 6,
	FIELD_NAME_SIZE = 11
};

static size_t aligned(size_t offset)
{
	return (offset + 3) & ~(size_t)3;
}

static void add_padded(struct buf *bytes, const void *data, size_t size)
{
	buf_add(bytes, data, size);
	buf_add(bytes, "\0\0\0", aligned(bytes->len) - bytes->len);
}

/* The only device that an initramfs needs is the console. */
void cpio_append(struct cpio *cpio, const char *path, mode_t mode,
		 const void *data, size_t size)
{
	const char *name = path + (*path == '/');
	const size_t fields[] = {
		0,
		mode,
		0,
		0,
		1,
		0,
		size,
		0,
		0,
		CONSOLE_MAJOR,
		CONSOLE_MINOR,
		strlen(name) + 1,
		0,
	};

	buf_puts(&cpio->bytes, MAGIC);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		buf_printf(&cpio->bytes, "%08zx", fields[i]);
	add_padded(&cpio->bytes, name, strlen(name) + 1);
	add_padded(&cpio->bytes, data, size);
}

void cpio_add(struct cpio *cpio, const char *path, mode_t mode,
	      const void *data, size_t size)
{
	__autofree char *parent = dir_name(path);

	if (streq(path, "/") || strv_has(&cpio->paths, path))
		return;
	cpio_add(cpio, parent, S_IFDIR | 0755, NULL, 0);
	strv_add(&cpio->paths, path);
	cpio_append(cpio, path, mode, data, size);
}

void cpio_finish(struct cpio *cpio)
{
	cpio_append(cpio, TRAILER, 0, NULL, 0);
}

void cpio_free(struct cpio *cpio)
{
	buf_free(&cpio->bytes);
	strv_free(&cpio->paths);
}

static size_t field(const char *header, size_t index)
{
	char digits[9] = "";

	memcpy(digits, header + strlen(MAGIC) + index * 8, 8);
	return strtoul(digits, NULL, 16);
}

static int extract_one(const char *path, mode_t mode, const char *data,
		       size_t size)
{
	__autofree char *target = NULL;
	struct stat info;

	/* Only the index of modules is replaced. Other files may be in use. */
	if (!lstat(path, &info) &&
	    !(S_ISREG(mode) &&
	      wildcard_match(GUEST_MODULES "/*/modules.*", path)))
		return 0;
	if (S_ISDIR(mode))
		return make_directories(path);
	if (S_ISREG(mode))
		return write_file(path, data, size, mode & 0777);
	target = xstrndup(data, size);
	if (make_parents(path) || symlink(target, path))
		return fail("cannot make %s: %m", path);
	return 0;
}

int cpio_extract(const char *bytes, size_t size)
{
	size_t at = 0;

	while (at + HEADER_SIZE < size && skip_prefix(bytes + at, MAGIC)) {
		const char *header = bytes + at;
		size_t name_size = field(header, FIELD_NAME_SIZE);
		size_t start = aligned(at + HEADER_SIZE + name_size);
		size_t len = field(header, FIELD_FILE_SIZE);
		__autofree char *path = NULL;

		if (start + len > size)
			break;
		path = xasprintf("/%.*s", (int)name_size, header + HEADER_SIZE);
		if (streq(path + 1, TRAILER))
			return 0;
		if (extract_one(path, field(header, FIELD_MODE), bytes + start,
				len))
			return -1;
		at = aligned(start + len);
	}
	return fail("the archive from the host is damaged");
}

// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "util/file.h"
#include "util/key.h"

void key_add(struct buf *key, const char *text)
{
	buf_add(key, text, strlen(text) + 1);
}

int key_add_contents(struct buf *key, const char *path)
{
	size_t start = key->len;
	int err = read_file(path, key);

	/* A file may hold any bytes, so only its length shows where it began. */
	buf_printf(key, "\n%zu\n", key->len - start);
	return err;
}

void key_add_identity(struct buf *key, const char *path)
{
	struct stat info = {};

	stat(path, &info);
	buf_printf(key, "%s %lld %lld.%ld\n", path, (long long)info.st_size,
		   (long long)info.st_mtim.tv_sec, info.st_mtim.tv_nsec);
}

char *key_hash(const struct buf *key)
{
	return xasprintf("%016llx", (unsigned long long)XXH3_64bits(
					    buf_str(key), key->len));
}

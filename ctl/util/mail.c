// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/mail.h"
#include "util/spawn.h"

#define GZIP_MAGIC "\x1f\x8b"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define HEAD_BYTES 65536

static const char *temporary_directory(void)
{
	return getenv("TMPDIR") ?: "/tmp";
}

static void adopt(struct scratch_file *file, int fd)
{
	scratch_close(file);
	file->fd = fd;
	snprintf(file->path, sizeof(file->path), "/proc/self/fd/%d", fd);
}

/* On disk, since a console log may be of any size. */
static int open_temporary(void)
{
	__autofree char *path =
		xasprintf("%s/rxerace-XXXXXX", temporary_directory());
	int fd = mkstemp(path);

	if (fd < 0)
		return fail_at(path, 0, "%m");
	unlink(path);
	return fd;
}

/* From where @input is now, and up to just past the @limit. */
static int spool(struct scratch_file *input, const char *name, size_t limit)
{
	int fd = open_temporary();
	char block[16384];
	ssize_t len = fd < 0 ? -1 : 1;

	for (size_t size = 0; len > 0 && (!limit || size <= limit);
	     size += len) {
		len = read(input->fd, block, sizeof(block));
		if (len < 0 || write_all(fd, block, len))
			len = fail_at(name, 0, "%m");
	}
	adopt(input, fd);
	return len < 0 ? -1 : 0;
}

static int decompress(struct scratch_file *input, const char *name)
{
	int fd = open_temporary(), err;

	if (fd < 0)
		return -1;
	lseek(input->fd, 0, SEEK_SET);
	err = command_run(&(struct command){
		.argv = ARGV("gzip", "-dc"), .from = &input->fd, .to = &fd });
	adopt(input, fd);
	return err ? fail_at(name, 0, "gzip cannot unpack it") : 0;
}

static char *read_head(int fd)
{
	char *head = xzalloc(HEAD_BYTES + 1);

	if (pread(fd, head, HEAD_BYTES, 0) < 0)
		*head = '\0';
	return head;
}

static int check_size(const struct scratch_file *input, const char *name,
		      size_t limit)
{
	if (!limit || (size_t)lseek(input->fd, 0, SEEK_END) <= limit)
		return 0;
	return fail_at(name, 0, "longer than the limit of %zu bytes", limit);
}

int input_open(struct scratch_file *input, const char *path, const char *name,
	       size_t limit)
{
	int fd = streq(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY);
	__autofree char *head = NULL;
	struct stat info;

	if (fd < 0 || fstat(fd, &info))
		return fail_at(name, 0, "%m");
	adopt(input, fd);
	if ((!S_ISREG(info.st_mode) && spool(input, name, limit)) ||
	    check_size(input, name, limit))
		return -1;
	head = read_head(input->fd);
	if (skip_prefix(head, GZIP_MAGIC))
		return decompress(input, name) ?:
						 check_size(input, name, limit);
	if (!skip_prefix(head, BYTE_ORDER_MARK))
		return 0;
	lseek(input->fd, strlen(BYTE_ORDER_MARK), SEEK_SET);
	return spool(input, name, limit);
}

/* False if a line before the first empty one is no header. */
static bool read_headers(struct pairs *headers, char *rest)
{
	__autofree char *name = NULL;

	if (skip_prefix(rest, "From "))
		strsep(&rest, "\n");
	while (rest && *rest != '\n' && *rest != '\r') {
		char *line = strsep(&rest, "\n");
		size_t len = strcspn(line, ": \t");
		__autofree char *value = NULL;

		line[strcspn(line, "\r")] = '\0';
		if (len ? line[len] != ':' : !name)
			return false;
		if (len) {
			free(name);
			name = xstrndup(line, len);
			for (char *c = name; *c; c++)
				*c = (char)tolower((unsigned char)*c);
			line += len + 1;
		}
		value = xasprintf("%s %s", len ? "" : pairs_get(headers, name),
				  line + strspn(line, " \t"));
		pairs_set(headers, name, value + strspn(value, " "));
	}
	return true;
}

bool input_is_mail(const struct scratch_file *input)
{
	__cleanup(pairs_free) struct pairs headers = {};
	__autofree char *head = read_head(input->fd);

	return read_headers(&headers, head) &&
	       (*pairs_get(&headers, "from") ||
		*pairs_get(&headers, "content-transfer-encoding"));
}

/* git puts all from the first diff on in a file of its own. */
static int read_mail(struct mail *mail, const char *dir, const char *file)
{
	__autofree char *path = xasprintf("%s/%s", dir, file);
	__autofree char *message = xasprintf("%s/message", dir);
	__autofree char *patch = xasprintf("%s/patch", dir);
	__autoclose int fd = open(path, O_RDONLY | O_CLOEXEC);
	__autofree char *head = read_head(fd);
	__autobuf struct buf info = {};
	__autofree char *email = NULL;
	__autofree char *name = NULL;
	const struct command mailinfo = {
		.argv = ARGV("git", "mailinfo", "-k", "-n", "--no-scissors",
			     message, patch),
		.output = &info,
		.from = &fd,
	};

	read_headers(&mail->headers, head);
	if (command_run(&mailinfo))
		return -1;
	mail->subject = field_of(buf_str(&info), "Subject");
	name = field_of(buf_str(&info), "Author");
	email = field_of(buf_str(&info), "Email");
	mail->author = streq(name, email) ? xstrdup(email) :
					    xasprintf("%s <%s>", name, email);
	return read_file(message, &mail->body) ?: read_file(patch, &mail->body);
}

int visit_mails(const struct scratch_file *input, const char *name,
		int (*take)(struct mail *mail, void *data), void *data)
{
	__autofree char *dir =
		xasprintf("%s/rxerace-XXXXXX", temporary_directory());
	__autostrv struct strv files = {};
	__autofree char *to = NULL;
	int err;

	if (!mkdtemp(dir))
		return fail_at(dir, 0, "%m");
	to = xasprintf("-o%s", dir);
	err = capture(ARGV("git", "mailsplit", "-b", "-d9", "--mboxrd", to,
			   input->path),
		      NULL);
	if (err)
		fail_at(name, 0,
			"git cannot split it into mails; see 'rxerace doctor'");
	list_directory(&files, dir, "");
	for (size_t i = 0; !err && i < files.n; i++) {
		__cleanup(mail_free) struct mail mail = {};

		err = read_mail(&mail, dir, files.v[i]) ?
			      fail_at(name, 0,
				      "git cannot decode mail %zu of it",
				      i + 1) :
			      take(&mail, data);
	}
	remove_tree(dir);
	return err;
}

void mail_free(struct mail *mail)
{
	pairs_free(&mail->headers);
	free(mail->subject);
	free(mail->author);
	buf_free(&mail->body);
	*mail = (struct mail){};
}

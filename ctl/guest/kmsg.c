// SPDX-License-Identifier: GPL-2.0
/* /dev/kmsg; see Documentation/ABI/testing/dev-kmsg. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "guest/runner.h"

#define FIRST_USER_PRIORITY 8
/* More than the ring holds. Only a kernel that never stops printing gets here. */
#define MAX_READING_BYTES (32 << 20)

int kmsg_open(void)
{
	int fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	return fd < 0 ? fail("cannot open /dev/kmsg: %m") : fd;
}

static void put_timestamp(struct buf *log, unsigned long long microseconds)
{
	buf_printf(log, "[%5llu.%06llu] ", microseconds / 1000000,
		   microseconds % 1000000);
}

/* PRIORITY,SEQUENCE,MICROSECONDS,FLAGS;TEXT with \xNN escapes */
static void put_record(struct log_records *records, struct buf *log,
		       const char *record)
{
	const char *text = strchr(record, ';');
	char *field;
	long priority = strtol(record, &field, 10);
	long long sequence = strtoll(field + 1, &field, 10);
	unsigned long long microseconds = strtoull(field + 1, NULL, 10);

	records->records++;
	records->last = sequence;
	records->time = (long long)microseconds;
	/* What user space writes to the log is not the kernel's word. */
	if (!text || priority >= FIRST_USER_PRIORITY)
		return;

	put_timestamp(log, microseconds);
	for (text++; *text && *text != '\n';) {
		size_t plain = strcspn(text, "\\\n");
		char digits[3] = "", byte;

		buf_add(log, text, plain);
		text += plain;
		if (*text != '\\' || strnlen(text, 4) < 4)
			break;
		memcpy(digits, text + 2, 2);
		byte = (char)(strtol(digits, NULL, 16) ?: ' ');
		buf_add(log, &byte, 1);
		if (byte == '\n')
			put_timestamp(log, microseconds);
		text += 4;
	}
	buf_puts(log, "\n");
}

struct log_records kmsg_read(int fd)
{
	struct log_records records = {};
	struct buf log = {};
	char record[8192];
	ssize_t len;

	/* EPIPE says that the ring has overtaken us, and reading goes on. */
	while (log.len < MAX_READING_BYTES &&
	       (len = read(fd, record, sizeof(record) - 1)) &&
	       (len > 0 || errno == EPIPE)) {
		if (len < 0)
			continue;
		record[len] = '\0';
		put_record(&records, &log, record);
	}
	records.text = buf_take(&log);
	return records;
}

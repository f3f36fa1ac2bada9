/* SPDX-License-Identifier: GPL-2.0 */
/* For operations that read a message from a descriptor. */
#ifndef RXERACE_READING_H
#define RXERACE_READING_H

#include "ops/ops.h"

/* Obeys the step's flags "nowait" and "poll". Returns 0 or a negative errno. */
int prepare_to_read(struct call *call, int fd);
/* Gives a field in hexadecimal. It is cut after 128 bytes. */
void set_bytes_field(struct call *call, const char *name, const uint8_t *bytes,
		     size_t size);

#endif

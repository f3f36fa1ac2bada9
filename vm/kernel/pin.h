/* SPDX-License-Identifier: GPL-2.0 */
/* The stored file that keeps one of Debian's kernels at one version. */
#ifndef RXERACE_PIN_H
#define RXERACE_PIN_H

#include "util/util.h"

/*
 * struct pin - the packages that were chosen. All zeroes is empty.
 * @version: that of every package
 * @release: the image's "uname -r"; NULL or "" if there is only source
 * @source: the package with the source
 * @packages: those with the image and its headers
 */
struct pin {
	char *version;
	char *release;
	char *source;
	struct strv packages;
};

/* Returns false, and leaves @pin empty, if the file is absent or damaged. */
bool pin_read(struct pin *pin, const char *path);
int pin_write(const struct pin *pin, const char *path);
void pin_free(struct pin *pin);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* What the host puts in a guest, and where the guest finds it. */
#ifndef RXERACE_LAYOUT_H
#define RXERACE_LAYOUT_H

/* The size of a guest's log ring, which is read after each step. */
#define GUEST_LOG_MIB 8
#define HOST_TAG "host"
#define HOST_MOUNT "/host"
#define GUEST_PATH \
	"/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
#define GUEST_MODULES "/lib/modules"
/* The modules that init loads, one path a line, in order. */
#define BOOT_MODULES "/boot/modules"

#endif

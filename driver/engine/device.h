/* SPDX-License-Identifier: GPL-2.0 */
/* The RDMA devices, and their removal. */
#ifndef RXERACE_DEVICE_H
#define RXERACE_DEVICE_H

#include "rxerace.h"

struct request;
struct seq_file;

bool rxerace_is_device(unsigned long pointer, const char *name);
int rxerace_remove_start(const char *name, struct ib_device *hint);
int rxerace_remove(struct request *req, const char *name, bool wait);
int rxerace_devices_show(struct seq_file *file, void *unused);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* The RDMA devices, and the places in their driver that can be points. */
#ifndef RXERACE_DEVICE_H
#define RXERACE_DEVICE_H

#include "rxerace.h"

struct point_spec;
struct request;
struct seq_file;

const struct rxerace_site *rxerace_find_site(const char *name);
const char *rxerace_cannot_fail(const struct rxerace_site *site,
				const struct point_spec *spec);
int rxerace_site_check(struct request *req, const struct point_spec *spec);
bool rxerace_is_device(unsigned long pointer, const char *name);
int rxerace_remove_start(const char *name, struct ib_device *hint);
int rxerace_remove(struct request *req, const char *name, bool wait);
int rxerace_devices_show(struct seq_file *file, void *unused);
int rxerace_sites_show(struct seq_file *file, void *unused);
bool rxerace_has_sites(void);

#endif

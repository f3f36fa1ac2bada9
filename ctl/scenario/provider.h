/* SPDX-License-Identifier: GPL-2.0 */
/* The software drivers that a scenario's device can be. */
#ifndef RXERACE_PROVIDER_H
#define RXERACE_PROVIDER_H

#include "util/util.h"

/* No provider's @cq_response_size is greater. */
#define MAX_CQ_RESPONSE 64

/* Where a queue can be mapped, in its context's file. */
struct ring {
	uint64_t offset;
	size_t size;
};

/*
 * struct provider - one such driver
 * @link_type: its name in "rdma link add", and that of its libibverbs driver
 * @module: the kernel's module, whose place ours takes
 * @crypto_module: one that it asks for at run time, which no index shows
 * @source: its folder in the kernel's source
 * @source_variable: the make variable that tells our Kbuild where @source is
 * @config: the option that builds it, without CONFIG_
 * @driver_id: its RDMA_DRIVER_* number, which each verbs ioctl must carry
 * @cq_response_size: that of its own part of the response to creating a CQ
 * @cq_ring: reads that part
 */
struct provider {
	const char *link_type;
	const char *module;
	const char *crypto_module;
	const char *source;
	const char *source_variable;
	const char *config;
	uint32_t driver_id;
	size_t cq_response_size;
	struct ring (*cq_ring)(const void *response);
};

/*
 * It ends with an empty row. A device is of the first kind by default, and every
 * guest boots with that one. The others are loaded when they are needed.
 */
extern const struct provider providers[];
#define DEFAULT_PROVIDER (&providers[0])

#define for_each_provider(p) \
	for (const struct provider *p = providers; p->link_type; p++)

/* By its link type, and by a path in its source. Either may give NULL. */
const struct provider *provider_named(const char *link_type);
const struct provider *provider_in(const char *path);

#endif

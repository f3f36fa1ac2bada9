/* SPDX-License-Identifier: GPL-2.0 */
/* The software drivers that a scenario's device can be. */
#ifndef RXERACE_PROVIDER_H
#define RXERACE_PROVIDER_H

#include "util/util.h"

enum transport {
	TRANSPORT_ROCE,
	TRANSPORT_IWARP
};

/*
 * struct provider - one such driver
 * @link_type: its name in "rdma link add", and that of its libibverbs driver
 * @module: the kernel's module, whose place ours takes
 * @source: its folder in the kernel's source
 * @config: the option that builds it, without CONFIG_
 */
struct provider {
	const char *link_type;
	const char *module;
	const char *source;
	const char *config;
	enum transport transport;
};

/* It ends with an empty row. A device is of the first kind by default. */
extern const struct provider providers[];
#define DEFAULT_PROVIDER (&providers[0])

#define for_each_provider(provider)                                            \
	for (const struct provider *provider = providers; provider->link_type; \
	     provider++)

#endif

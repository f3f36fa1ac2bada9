// SPDX-License-Identifier: GPL-2.0
/* The device points of the providers that are loaded. */
#include <linux/module.h>
#include <linux/seq_file.h>

#include "lock.h"
#include "point.h"
#include "request.h"
#include "rxerace.h"
#include "sites.h"

/* Under rxerace_mutex. Each entry is in its provider's module. */
static LIST_HEAD(providers);

void rxerace_add_sites(struct rxerace_sites *sites)
{
	rxerace_mutex_lock();
	list_add_tail(&sites->node, &providers);
	rxerace_mutex_unlock();
}
EXPORT_SYMBOL_GPL(rxerace_add_sites);

void rxerace_remove_sites(struct rxerace_sites *sites)
{
	rxerace_mutex_lock();
	list_del(&sites->node);
	rxerace_mutex_unlock();
}
EXPORT_SYMBOL_GPL(rxerace_remove_sites);

bool rxerace_has_sites(void)
{
	return !list_empty(&providers);
}

static const struct rxerace_sites *first_with(const char *name)
{
	const struct rxerace_sites *sites;

	lockdep_assert_held(&rxerace_mutex);
	list_for_each_entry(sites, &providers, node)
		if (match_string(sites->names, -1, name) >= 0)
			return sites;
	return NULL;
}

/* NULL if a driver could fail at @site as @spec asks, otherwise the reason. */
static const char *cannot_fail(const struct rxerace_site *site,
			       const struct point_spec *spec)
{
	if (!site)
		return "rxerace does not know how it reports a failure";
	if (site->fails == RXERACE_FAILS_NEVER)
		return "it has no way to report a failure";
	if (spec->at_return)
		return "after it has run, an error would leak what it made";
	if (site->fails == RXERACE_FAILS_ERRNO && !spec->forced)
		return "it fails with an errno, not with NULL";
	return NULL;
}

int rxerace_site_check(struct request *req, const struct point_spec *spec)
{
	const char *why;

	lockdep_assert_held(&rxerace_mutex);
	if (!rxerace_has_sites())
		return rxerace_refuse(
			req, -EOPNOTSUPP,
			"device points need rxerace's own rdma_rxe.ko");
	if (!first_with(spec->target))
		return rxerace_refuse(
			req, -ENOENT,
			"no provider that is loaded has a device point '%s'",
			spec->target);
	why = cannot_fail(rxerace_find_convention(spec->target), spec);
	if (spec->action == ACTION_FAIL && why)
		return rxerace_refuse(req, -EINVAL,
				      "'%s' cannot be made to fail: %s",
				      spec->target, why);
	return 0;
}

int rxerace_sites_show(struct seq_file *file, void *unused)
{
	const struct rxerace_sites *sites;

	rxerace_mutex_lock();
	list_for_each_entry(sites, &providers, node)
		for (const char *const *name = sites->names; *name; name++)
			if (first_with(*name) == sites)
				seq_printf(file, "device:%s\n", *name);
	rxerace_mutex_unlock();
	return 0;
}

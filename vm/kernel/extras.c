// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "util/file.h"
#include "vm/kernel/affected.h"
#include "vm/kernel/config.h"
#include "vm/kernel/extras.h"
#include "vm/kernel/modfile.h"

#define ULP "drivers/infiniband/ulp/"

const struct extra extras[] = {
	{ "drivers/infiniband/sw/siw", "siw", "RDMA_SIW", "", true },
	{ "net/smc", "smc smc_diag", "SMC", "" },
	{ ULP "srp", "ib_srp", "INFINIBAND_SRP", "" },
	{ "drivers/target", "target_core_* iscsi_target_mod", "TARGET_CORE",
	  "" },
	{ ULP "srpt", "ib_srpt", "INFINIBAND_SRPT", "drivers/target" },
	{ ULP "isert", "ib_isert", "INFINIBAND_ISERT", "drivers/target" },
	{ ULP "rtrs", "rtrs_*",
	  "INFINIBAND_RTRS INFINIBAND_RTRS_CLIENT INFINIBAND_RTRS_SERVER", "",
	  true },
	{ "drivers/block/rnbd", "rnbd_*",
	  "BLK_DEV_RNBD BLK_DEV_RNBD_CLIENT BLK_DEV_RNBD_SERVER", ULP "rtrs",
	  true },
	{ "net/sunrpc", "sunrpc rpcrdma svcrdma xprtrdma *rpc*gss*", "SUNRPC",
	  "" },
	{ "fs/lockd", "lockd", "LOCKD", "net/sunrpc" },
	{ "fs/nfsd", "nfsd", "NFSD", "fs/lockd" },
	{ "fs/nfs", "nfs nfsv*", "NFS_FS", "fs/lockd" },
	{}
};

static char *first_option(const struct extra *extra)
{
	return xstrndup(extra->options, strcspn(extra->options, " "));
}

/* The options stay in the config, so the image has what they need of it. */
void extras_leave_out(struct strv *argv)
{
	for_each_extra(extra) {
		__autofree char *option = first_option(extra);

		strv_addf(argv, "CONFIG_%s=", option);
	}
}

bool extra_is_configured(const struct kernel *kernel, const struct extra *extra)
{
	__autofree char *option = first_option(extra);

	return config_value(kernel->config.data, option);
}

bool extra_is_lacking(const struct kernel *kernel, const struct extra *extra)
{
	const struct provider *provider = provider_in(extra->dir);

	if (!extra_is_configured(kernel, extra))
		return extra->standalone;
	return (kernel->build && kernel->build->tiny) ||
	       (provider && builds_own(kernel, provider));
}

const struct extra *extra_with(const char *file)
{
	for_each_extra(extra)
		if (path_is_under(file, extra->dir))
			return extra;
	return NULL;
}

static void add_with_needs(const struct extra *extra, struct strv *dirs)
{
	__autostrv struct strv needs = {};

	strv_split(&needs, extra->needs, " ");
	strv_for_each(dir, &needs)
		add_with_needs(extra_with(*dir), dirs);
	strv_add_unique(dirs, extra->dir);
}

static bool has_module(const struct extra *extra, const char *module)
{
	__autofree char *name = module_name(module);
	__autostrv struct strv patterns = {};

	strv_split(&patterns, extra->modules, " ");
	strv_for_each(pattern, &patterns)
		if (wildcard_match(*pattern, name))
			return true;
	return false;
}

void extras_for(const struct strv *modules, struct strv *dirs)
{
	for_each_extra(extra)
		strv_for_each(module, modules)
			if (has_module(extra, *module))
				add_with_needs(extra, dirs);
}

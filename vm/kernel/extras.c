// SPDX-License-Identifier: GPL-2.0
#include "util/spawn.h"
#include "vm/kernel/extras.h"
void extras_leave_out(struct strv *argv)
{
	add_args(argv,
		 ARGV("CONFIG_RDMA_SIW=", "CONFIG_SMC=", "CONFIG_TARGET_CORE=",
		      "CONFIG_INFINIBAND_SRP=", "CONFIG_INFINIBAND_SRPT=",
		      "CONFIG_INFINIBAND_ISERT=", "CONFIG_INFINIBAND_RTRS=",
		      "CONFIG_BLK_DEV_RNBD=", "CONFIG_SUNRPC=", "CONFIG_LOCKD=",
		      "CONFIG_NFSD=", "CONFIG_NFS_FS="));
}

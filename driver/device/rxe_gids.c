// SPDX-License-Identifier: GPL-2.0
/* A limit on the size of rxe's GID table. */
#include <linux/module.h>

#include "glue.h"
#include "rxe.h"

/* Each entry has three sysfs files, and they are most of an add or a removal. */
static ushort max_gids;
module_param(max_gids, ushort, 0644);
MODULE_PARM_DESC(max_gids, "Limit on a new device's GID table; 0 for none");

void rxerace_prepare_device(struct ib_device *ibdev)
{
	struct ib_port_attr *port = &to_rdev(ibdev)->port.attr;

	port->gid_tbl_len =
		min_not_zero(port->gid_tbl_len, (int)READ_ONCE(max_gids));
}

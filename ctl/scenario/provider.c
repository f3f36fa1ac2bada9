// SPDX-License-Identifier: GPL-2.0
#include "scenario/provider.h"

const struct provider providers[] = { { "rxe", "rdma_rxe",
					"drivers/infiniband/sw/rxe", "RDMA_RXE",
					TRANSPORT_ROCE },
				      {} };

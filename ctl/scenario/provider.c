// SPDX-License-Identifier: GPL-2.0
#include <rdma/rdma_user_rxe.h>
#include <string.h>

#include "scenario/provider.h"

static struct ring rxe_cq_ring(const void *response)
{
	struct rxe_create_cq_resp cq;

	memcpy(&cq, response, sizeof(cq));
	return (struct ring){ cq.mi.offset, cq.mi.size };
}

const struct provider providers[] = {
	{
		.link_type = "rxe",
		.module = "rdma_rxe",
		/* It asks the crypto API for CRC32 before 6.15. */
		.crypto_module = "crypto-crc32",
		.source = "drivers/infiniband/sw/rxe",
		.source_variable = "RXE_SRC",
		.config = "RDMA_RXE",
		.cq_response_size = sizeof(struct rxe_create_cq_resp),
		.cq_ring = rxe_cq_ring,
	},
	{}
};

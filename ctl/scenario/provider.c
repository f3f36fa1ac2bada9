// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/rdma_user_rxe.h>
#include <rdma/siw-abi.h>
#include <string.h>

#include "scenario/provider.h"
#include "util/file.h"

static struct ring rxe_cq_ring(const void *response)
{
	struct rxe_create_cq_resp cq;

	memcpy(&cq, response, sizeof(cq));
	return (struct ring){ cq.mi.offset, cq.mi.size };
}

static struct ring siw_cq_ring(const void *response)
{
	struct siw_uresp_create_cq cq;

	memcpy(&cq, response, sizeof(cq));
	return (struct ring){ cq.cq_key, cq.num_cqe * sizeof(struct siw_cqe) +
						 sizeof(struct siw_cq_ctrl) };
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
		.driver_id = RDMA_DRIVER_RXE,
		.cq_response_size = sizeof(struct rxe_create_cq_resp),
		.cq_ring = rxe_cq_ring,
	},
	{
		.link_type = "siw",
		.module = "siw",
		.crypto_module = "crypto-crc32c",
		.source = "drivers/infiniband/sw/siw",
		.source_variable = "SIW_SRC",
		.config = "RDMA_SIW",
		.driver_id = RDMA_DRIVER_SIW,
		.cq_response_size = sizeof(struct siw_uresp_create_cq),
		.cq_ring = siw_cq_ring,
	},
	{}
};

const struct provider *provider_named(const char *link_type)
{
	for_each_provider(provider)
		if (streq(provider->link_type, link_type))
			return provider;
	return NULL;
}

const struct provider *provider_in(const char *path)
{
	for_each_provider(provider)
		if (path_is_under(path, provider->source))
			return provider;
	return NULL;
}

// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: post-two, in "rxerace shell"
 * Posts two sends, and prints the error and the one that the driver blamed. It
 * uses the raw command, because rxe's library writes to the queue itself. It
 * exits with one of each kind of queue left for the kernel to destroy.
 */
#include <errno.h>
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void post(const struct ibv_qp *qp)
{
	struct ib_uverbs_post_send_resp response = {};
	struct {
		struct ib_uverbs_cmd_hdr header;
		struct ib_uverbs_post_send head;
		struct ib_uverbs_send_wr sends[2];
	} request = {
		.header.command = IB_USER_VERBS_CMD_POST_SEND,
		.header.in_words = sizeof(request) / 4,
		.header.out_words = sizeof(response) / 4,
		.head.response = (uintptr_t)&response,
		.head.qp_handle = qp->handle,
		.head.wr_count = 2,
		.head.wqe_size = sizeof(*request.sends),
	};
	ssize_t done = write(qp->context->cmd_fd, &request, sizeof(request));

	printf("errno=%d bad_wr=%u\n", done < 0 ? errno : 0, response.bad_wr);
}

static void *need(void *object)
{
	if (!object) {
		perror("post-two");
		exit(EXIT_FAILURE);
	}
	return object;
}

int main(void)
{
	struct ibv_device **devices = need(ibv_get_device_list(NULL));
	struct ibv_context *context = need(ibv_open_device(need(*devices)));
	struct ibv_pd *pd = need(ibv_alloc_pd(context));
	struct ibv_cq *cq = need(ibv_create_cq(context, 4, NULL, NULL, 0));
	struct ibv_srq_init_attr srq_attr = { .attr = { 4, 1 } };
	struct ibv_qp_init_attr qp_attr = {
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { 4, 4, 1, 1 },
		.qp_type = IBV_QPT_RC,
	};

	need(ibv_create_srq(pd, &srq_attr));
	post(need(ibv_create_qp(pd, &qp_attr)));
	return 0;
}

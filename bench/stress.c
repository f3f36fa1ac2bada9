// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: stress LOOP SECONDS, in "rxerace shell"
 *
 * What one would run without rxerace: threads that loop as fast as they can,
 * with no points. Prints the seconds taken, the rounds of the last thread, and
 * the number of the kernel's reports. For a loop that crashes the guest, a line
 * in the kernel's log says when it began.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "guest/runner.h"
#include "ops/ucma.h"
#include "report/report.h"
#include "util/file.h"

#define MAX_THREADS 3
#define BATCH_US 200000
/* The device that the shell sets up. */
#define DEVICE "rxe0"
#define OWN_ADDRESS 0xc6336401
#define PEER_ADDRESS 0xc6336402
#define GROUP_ADDRESS 0xef010101

#define command(name, in)                                             \
	ucma_write(&(struct call){}, cm, RDMA_USER_CM_CMD_##name, in, \
		   sizeof(*(in)), sizeof(union response))

union response {
	uint32_t id;
	struct rdma_ucm_event_resp event;
};

typedef void (*round_fn)(void);

struct loop {
	const char *name;
	round_fn set_up;
	round_fn threads[MAX_THREADS + 1];
};

static int cm;
static uint32_t bound_id;
static struct scenario *churn;
static struct object device = { .netdev = DEVICE, .name = DEVICE };
static atomic_long rounds;

static void must(int err, const char *what)
{
	if (!err)
		return;
	fail("%s: %s", what, errno_name(-err));
	_exit(EXIT_HARNESS);
}

static void set_address(void *to, uint32_t address)
{
	*(struct sockaddr_in *)to = (struct sockaddr_in){
		.sin_family = AF_INET,
		.sin_addr.s_addr = htonl(address),
	};
}

static uint32_t create_id(uint16_t port_space)
{
	union response response = {};
	struct rdma_ucm_create_id in = { 1, (uintptr_t)&response, port_space };

	command(CREATE_ID, &in);
	return response.id;
}

static void destroy_id(uint32_t id)
{
	union response response;
	struct rdma_ucm_destroy_id in = { (uintptr_t)&response, id };

	command(DESTROY_ID, &in);
}

static void resolve(void)
{
	struct rdma_ucm_resolve_ip in = { .id = create_id(RDMA_PS_TCP) };

	set_address(&in.src_addr, OWN_ADDRESS);
	set_address(&in.dst_addr, PEER_ADDRESS);
	command(RESOLVE_IP, &in);
	destroy_id(in.id);
}

static void parse_churn(void)
{
	churn = scenario_parse("churn", "device " DEVICE "\n"
					"a: remove " DEVICE "\n"
					"a: add " DEVICE "\n");
}

static void remove_and_add(void)
{
	vec_for_each(step, &churn->steps)
		if (!step->is_setup)
			must(step->op->run(
				     &(struct call){ churn, step, &device }),
			     step->text);
}

static void create_and_destroy(void)
{
	destroy_id(create_id(RDMA_PS_TCP));
}

static void reject(void)
{
	command(REJECT, &(struct rdma_ucm_reject){});
}

static void bind_id(void)
{
	struct rdma_ucm_bind_ip in = { .id = create_id(RDMA_PS_UDP) };

	set_address(&in.addr, OWN_ADDRESS);
	must(command(BIND_IP, &in), "bind");
	bound_id = in.id;
}

/* The join's work is queued as it returns, so the leave can come at once. */
static void join_and_leave(void)
{
	union response response = {};
	struct rdma_ucm_join_ip_mcast join = {
		.response = (uintptr_t)&response,
		.uid = 1,
		.id = bound_id,
	};
	struct rdma_ucm_destroy_id leave = { (uintptr_t)&response };

	set_address(&join.addr, GROUP_ADDRESS);
	must(command(JOIN_IP_MCAST, &join), "join");
	leave.id = response.id;
	command(LEAVE_MCAST, &leave);
}

static const struct loop loops[] = {
	{ "churn", parse_churn, { remove_and_add } },
	{ "resolve", parse_churn, { resolve, resolve, remove_and_add } },
	{ "reject", NULL, { reject, create_and_destroy } },
	{ "join-leave", bind_id, { join_and_leave, join_and_leave } },
};

static void *repeat(void *round)
{
	for (;;)
		((round_fn)round)();
	return NULL;
}

static void *count_rounds(void *round)
{
	for (;; rounds++)
		((round_fn)round)();
	return NULL;
}

static void start_loop(const struct loop *loop)
{
	pthread_t thread;

	cm = ucma_open(&(struct call){});
	if (loop->set_up)
		loop->set_up();
	must(write_to_path("/dev/kmsg", "the loop begins\n"), "/dev/kmsg");
	for (const round_fn *round = loop->threads; *round; round++)
		pthread_create(&thread, NULL, round[1] ? repeat : count_rounds,
			       *round);
}

int main(int argc, char **argv)
{
	__cleanup(report_list_free) struct report_list reports = {};
	const struct loop *loop = NULL;
	__autoclose int kmsg = kmsg_open();
	__autobuf struct buf log = {};
	double start;

	for (size_t i = 0; argc == 3 && i < ARRAY_SIZE(loops); i++)
		if (streq(argv[1], loops[i].name))
			loop = &loops[i];
	if (!loop || kmsg < 0)
		return EXIT_USAGE;

	start_loop(loop);
	/* The log is read in batches, to leave the CPUs to the loop. */
	for (start = now(); now() - start < strtod(argv[2], NULL);) {
		struct log_records batch;

		usleep(BATCH_US);
		batch = kmsg_read(kmsg);
		buf_puts(&log, batch.text);
		free(batch.text);
	}
	printf("%.4f %ld ", now() - start, rounds);
	reports_from_log(&reports, buf_str(&log));
	printf("%zu\n", reports.n);
	return EXIT_CLEAN;
}

// SPDX-License-Identifier: GPL-2.0
/*
 * A reproducer of the shape that fuzzers write. It forks for ever, and each child has
 * threads, a session and namespaces of its own. One thread resolves an address.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <rdma/rdma_user_cm.h>
#include <sched.h>
#include <stdint.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int command(int fd, uint32_t number, const void *in, uint16_t size,
		   uint16_t out)
{
	struct {
		struct rdma_ucm_cmd_hdr header;
		char body[128];
	} message = { { number, size, out } };

	memcpy(message.body, in, size);
	return write(fd, &message, sizeof(message.header) + size) < 0;
}

static void *resolve(void *unused)
{
	int fd = open("/dev/infiniband/rdma_cm", O_RDWR);
	struct rdma_ucm_create_id_resp made;
	struct rdma_ucm_create_id create = {
		.response = (uintptr_t)&made,
		.ps = RDMA_PS_TCP,
	};
	struct sockaddr_in address = { AF_INET, 0, { inet_addr("192.0.2.1") } };
	struct rdma_ucm_resolve_ip ip = { .timeout_ms = 2000 };

	if (command(fd, RDMA_USER_CM_CMD_CREATE_ID, &create, sizeof(create),
		    sizeof(made)))
		return NULL;
	ip.id = made.id;
	memcpy(&ip.src_addr, &address, sizeof(address));
	address.sin_addr.s_addr = inet_addr("192.0.2.2");
	memcpy(&ip.dst_addr, &address, sizeof(address));
	command(fd, RDMA_USER_CM_CMD_RESOLVE_IP, &ip, sizeof(ip), 0);
	return NULL;
}

/* An orphan that spins in a network namespace of its own. */
static void leave_daemon(void)
{
	if (fork())
		return;
	setsid();
	unshare(CLONE_NEWNET);
	if (fork())
		_exit(0);
	for (;;)
		sched_yield();
}

int main(void)
{
	leave_daemon();
	for (;;) {
		pid_t child = fork();
		pthread_t thread;

		if (child) {
			waitpid(child, NULL, 0);
			continue;
		}
		setsid();
		unshare(CLONE_NEWNS);
		pthread_create(&thread, NULL, resolve, NULL);
		pthread_join(thread, NULL);
		_exit(0);
	}
}

// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: debugfs-stress SEED OPERATIONS, in "rxerace shell"
 * Seeded random commands to the engine from several threads. Most may fail;
 * what counts is that each kind works now and then, and that the kernel's
 * checkers stay silent.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ops/ops.h"
#include "util/file.h"

#define THREADS 4
#define NAMES 6
#define TOTAL_WEIGHT 1000
#define PICK(array) ((array)[rand_r(seed) % ARRAY_SIZE(array)])

static const char *const places[] = {
	"device:query_port",
	"return device:query_port",
	"device:dealloc_driver",
	"return device:register",
	"ib_query_port",
	"return ib_query_port",
	"return ib_device_get_netdev",
	"workqueue:rdma_cm",
	"rdma_rxe:rxe_query_port",
	"no_such_function",
};

static const char *const actions[] = {
	"park", "park hit=2", "trace", "remove=r0", "park under=state_show",
};

static const char *const listings[] = {
	"parked",   "points", "devices",       "trace",
	"features", "error",  "device_points",
};

static atomic_int left;
static pthread_mutex_t reloading = PTHREAD_MUTEX_INITIALIZER;

static int tell(const char *file, const char *text)
{
	__autofree char *path = xasprintf(ENGINE_DIR "/%s", file);

	return write_to_path(path, text);
}

static int arm_through(const char *file, const char *verb, unsigned int *seed)
{
	__autofree char *text = xasprintf("%s p%d %s %s deadline=100", verb,
					  rand_r(seed) % NAMES, PICK(places),
					  PICK(actions));

	return tell(file, text);
}

static int arm(unsigned int *seed)
{
	return arm_through("arm", "", seed);
}

/* The point dies at once, with the control file. */
static int arm_owned(unsigned int *seed)
{
	return arm_through("control", "arm", seed);
}

static int disarm(unsigned int *seed)
{
	__autofree char *name = xasprintf("p%d", rand_r(seed) % NAMES);

	return tell("disarm", rand_r(seed) % 20 ? name : "all");
}

static int release(unsigned int *seed)
{
	__autobuf struct buf parked = {};

	return try_read_file(ENGINE_DIR "/parked", &parked) || !parked.len ||
	       tell("release", parked.data);
}

/* The other threads keep the guest busy, so the scans run out of time. */
static int settle_briefly(unsigned int *seed)
{
	return tell("settle", "20") != -ETIMEDOUT;
}

static int add_device(unsigned int *seed)
{
	__autoscenario struct scenario *scenario =
		scenario_parse("x", "a: add r0");
	struct object device = { .netdev = "rxe0" };
	struct call call = { scenario, scenario->steps.v, &device };

	return call.step->op->run(&call);
}

static int remove_device(unsigned int *seed)
{
	return tell("remove", "r0");
}

static int query_port(unsigned int *seed)
{
	__autobuf struct buf text = {};

	return try_read_file("/sys/class/infiniband/r0/ports/1/state", &text);
}

static int read_listing(unsigned int *seed)
{
	__autofree char *path = xasprintf(ENGINE_DIR "/%s", PICK(listings));
	__autobuf struct buf text = {};

	return try_read_file(path, &text);
}

static void load(const char *path)
{
	__autoclose int fd = open(path, O_RDONLY);

	syscall(SYS_finit_module, fd, "", 0);
}

/*
 * The engine is busy, and stays, whenever another thread has a file open. The
 * others wait for the reload, or they would spend their turns on no engine.
 */
static int unload(unsigned int *seed)
{
	long err;

	syscall(SYS_delete_module, "rdma_rxe", O_NONBLOCK);
	pthread_mutex_lock(&reloading);
	err = syscall(SYS_delete_module, "rxerace", O_NONBLOCK);
	load(getenv("ENGINE_KO"));
	load(getenv("DEVICE_KO"));
	pthread_mutex_unlock(&reloading);
	return (int)err;
}

/* The weights add up to TOTAL_WEIGHT. */
static struct operation {
	const char *name;
	int (*run)(unsigned int *seed);
	int weight;
	atomic_int tried, worked;
} operations[] = {
	{ "arm", arm, 100 },
	{ "arm through control", arm_owned, 40 },
	{ "disarm", disarm, 120 },
	{ "release", release, 280 },
	{ "settle", settle_briefly, 10 },
	{ "add", add_device, 30 },
	{ "remove", remove_device, 15 },
	{ "query the port", query_port, 200 },
	{ "read a listing", read_listing, 200 },
	{ "unload", unload, 5 },
};

static void operate(unsigned int *seed)
{
	struct operation *operation = operations;
	int dice = rand_r(seed) % TOTAL_WEIGHT;

	while ((dice -= operation->weight) >= 0)
		operation++;
	pthread_mutex_lock(&reloading);
	pthread_mutex_unlock(&reloading);
	operation->tried++;
	operation->worked += !operation->run(seed);
}

static bool each_has_worked(void)
{
	bool all = true;

	for (size_t i = 0; i < ARRAY_SIZE(operations); i++) {
		printf("%s: %d of %d worked\n", operations[i].name,
		       operations[i].worked, operations[i].tried);
		all &= operations[i].worked > 0;
	}
	return all;
}

static void *work(void *seed)
{
	while (atomic_fetch_sub(&left, 1) > 0)
		operate(seed);
	return NULL;
}

int main(int argc, char **argv)
{
	unsigned int seeds[THREADS];
	pthread_t threads[THREADS];

	if (argc != 3 || !getenv("ENGINE_KO") || !getenv("DEVICE_KO"))
		return EXIT_USAGE;
	left = (int)strtol(argv[2], NULL, 10);
	for (int i = 0; i < THREADS; i++) {
		seeds[i] = strtoul(argv[1], NULL, 10) * THREADS + i;
		pthread_create(&threads[i], NULL, work, &seeds[i]);
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return !each_has_worked();
}

/* SPDX-License-Identifier: GPL-2.0 */
/* A parsed .race file. docs/language.md describes the text. */
#ifndef RXERACE_SCENARIO_H
#define RXERACE_SCENARIO_H

#include <netinet/in.h>

#include "scenario/op.h"
#include "scenario/provider.h"

#define MAX_SCENARIO_BYTES (1 << 20)
#define MAX_LINE_BYTES 4096
#define MAX_NAME_BYTES 40
#define MAX_SYMBOL_BYTES 120
#define MAX_STEPS 10000
#define MAX_ACTORS 32
#define MAX_POINTS 32
/* Of each of "first" and "last": the engine has a priority for each. */
#define MAX_RANKS 20
#define MAX_OBJECTS 1024
#define MAX_BOOT_BYTES 1024
#define MAX_RAW_BYTES 1024
#define DEFAULT_PATIENCE 3

/* The implicit actor that adds devices and cleans up, in its own process. */
#define STAGEHAND 0
#define NONE (-1)

/* How a scenario spells a park, and a point at a function's return. */
#define PARKED_AT "parked at "
#define AT_RETURN "return "

enum flavor {
	FLAVOR_STOCK,
	FLAVOR_KASAN,
	FLAVOR_KMSAN,
	FLAVOR_COUNT
};
extern const char *const flavor_names[FLAVOR_COUNT];
/* NONE if there is no such flavor. */
int flavor_by_name(const char *name);

enum object_kind {
	OBJECT_ID,
	OBJECT_FD,
	OBJECT_DEV,
	OBJECT_NETDEV,
	OBJECT_NETNS,
	OBJECT_SOCKET,
	OBJECT_CTX,
	OBJECT_PD,
	OBJECT_MR,
	OBJECT_MW,
	OBJECT_CQ,
	OBJECT_CHANNEL,
	OBJECT_SRQ,
	OBJECT_QP,
	OBJECT_AH,
	OBJECT_MAP,
	OBJECT_UMAD,
	OBJECT_TARGET,
	OBJECT_DISK,
	OBJECT_KIND_COUNT,
};

/* Something that a step makes and later steps name. */
struct object_name {
	char *name;
	enum object_kind kind;
	int process;
};

/* A worker is a kernel task that a step caught; it has no process. */
struct actor {
	char *name;
	int process;
	bool is_worker;
	bool compat;
};

enum point_action {
	POINT_PLAIN,
	POINT_FAIL,
	POINT_REMOVE
};

/*
 * struct point - a declared point
 * @target: a function, or "device:" and an operation
 * @device: the object that it is limited to, or NONE
 * @error: for POINT_FAIL, an errno, or 0 for a NULL pointer
 * @victim: for POINT_REMOVE, the object to remove
 * @used: a step parks at it, arms it or awaits it
 */
struct point {
	char *name;
	int line;
	bool at_return;
	char *target;
	char *under;
	char *from;
	int device;
	int nth;
	enum point_action action;
	int error;
	int victim;
	bool used;
};

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

/*
 * struct arg - one argument of a step
 * @key: an option's or flag's name, or NULL for a positional argument
 * @text: as written; a keyword is in its table's spelling
 * @number: a number, a prefix length, or the index of a choice, object, point
 *	or actor
 * @bytes: for BYTES, @number of them
 * @is_object: it names one, which the step makes if it @is_new
 */
struct arg {
	char *key;
	char *text;
	long long number;
	union address address;
	unsigned char mac[6];
	unsigned char *bytes;
	bool is_object;
	bool is_new;
};

enum outcome_kind {
	OUTCOME_OK,
	OUTCOME_ERRNO,
	OUTCOME_FAILED,
	OUTCOME_BLOCKED,
	OUTCOME_PARKED,
};

/* @worker is the actor that parks, if that is not the step's own. */
struct outcome {
	enum outcome_kind kind;
	int error;
	int point;
	int worker;
};

/* FIELD=VALUE after the arrow. */
struct check {
	char *field;
	char *value;
};

/*
 * struct step - one line of the schedule
 * @text: the operation and its arguments, as they could be typed
 * @expected: what follows the arrow, or NULL
 * @is_setup: it comes from a device line
 */
struct step {
	int line;
	int actor;
	const struct op *op;
	char *text;
	char *expected;
	bool is_setup;
	VEC(struct arg) args;
	VEC(struct outcome) outcomes;
	VEC(struct check) checks;
};

/* @flavor is NONE if any kernel may show it. */
struct bug {
	char *title;
	int flavor;
};

enum need_kind {
	NEED_MODULE,
	NEED_LOADABLE,
	NEED_CONFIG,
	NEED_FLAVOR,
	NEED_CPUS,
	NEED_DEVICE_POINTS,
	NEED_FILE,
};

struct need {
	enum need_kind kind;
	char *name;
	int line;
};

/* A line that parses, but checks less than it seems to. One that @misses fails each run. */
struct warning {
	int line;
	char *text;
	bool misses;
};

/* @point is the one that it declares, or NONE. */
struct declared_line {
	char *text;
	int point;
};

/*
 * struct scenario - a whole file
 * @area, @fix: NULL if it has no such line
 * @patience: seconds that "wait", "await" and the final clean-up allow for
 *	timers that settling does not wait for
 * @processes: their names; the stagehand's and the default one come first
 * @declarations: its lines that are not steps, but for those of free text
 * @boot: the kernel command-line options that it needs, quoted for the kernel
 * @stacks: its "stack" lines
 * @warnings: in the order of their lines; the parser does not print them
 */
struct scenario {
	char *path;
	char *name;
	char *text;
	char *title;
	char *area;
	char *fix;
	int patience;
	bool order_is_free;
	VEC(struct bug) bugs;
	VEC(struct need) needs;
	VEC(struct point) points;
	VEC(struct actor) actors;
	VEC(struct object_name) objects;
	VEC(struct step) steps;
	VEC(struct warning) warnings;
	VEC(struct declared_line) declarations;
	struct strv processes;
	struct strv boot;
	struct strv stacks;
};

/*
 * struct scenario_error - why a text is no scenario
 * @out_of_order: the line may be right in itself, but cannot follow those before
 *	it, as when it names an object that no step has made
 */
struct scenario_error {
	int line;
	bool out_of_order;
	char *text;
};

/* Prints nothing. If it returns NULL, the caller frees @error's text. */
struct scenario *scenario_try(const char *path, const char *text,
			      struct scenario_error *error);
/* Both report the first error, with its file and line, and return NULL. */
struct scenario *scenario_parse(const char *path, const char *text);
struct scenario *scenario_read(const char *path);
void scenario_free(struct scenario *scenario);
void scenario_cleanup(struct scenario **scenario);
#define __autoscenario __cleanup(scenario_cleanup)

struct scenario_list {
	struct scenario **v;
	size_t n;
};

void scenarios_free(struct scenario_list *scenarios);
/* For a list that only borrows its scenarios. */
void scenarios_forget(struct scenario_list *scenarios);

/* The path of NAME.@suffix beside the scenario. */
char *scenario_sibling(const struct scenario *scenario, const char *suffix);
/* How many of its steps come from "device" lines. Those are taken first. */
size_t scenario_setup_steps(const struct scenario *scenario);
/* The seconds that its longest "idle" step takes. */
double scenario_longest_idle(const struct scenario *scenario);
/* The union of its operations' flags. */
unsigned int scenario_flags(const struct scenario *scenario);
/* Appends the modules that it needs or loads. */
void scenario_modules(const struct scenario *scenario, struct strv *modules);
/* The GID entries that it could fill, or 0 if it could tell a smaller table. */
int scenario_max_gids(const struct scenario *scenario);
bool scenario_names_bug(const struct scenario *scenario, const char *title);
/* A flavor on which one of its bugs shows, @preferred if that is one. */
enum flavor scenario_flavor(const struct scenario *scenario,
			    enum flavor preferred);

/* The @index'th positional argument, or the option or flag @key, or NULL. */
const struct arg *step_arg(const struct step *step, size_t index);
const struct arg *step_option(const struct step *step, const char *key);

/* The provider that it names for a new device, or else the default one. */
const struct provider *step_provider(const struct step *step);
/* The index of the point that it arms, disarms or awaits, or NONE. */
int step_point(const struct step *step);
/* One of its written outcomes is of this kind. */
bool step_allows(const struct step *step, enum outcome_kind kind);
bool step_makes_object(const struct step *step);
bool step_may_catch_worker(const struct step *step);
/* @got is one of its written outcomes. */
bool step_lists(const struct step *step, const struct outcome *got);
/* @got is one of its written outcomes, or it has none. */
bool step_expects(const struct step *step, const struct outcome *got);

/* "ok", "EINVAL", "worker parked at bound" and so on. */
char *outcome_text(const struct scenario *scenario,
		   const struct outcome *outcome);
/* As a usage string has it, such as "QP". */
const char *object_kind_name(enum object_kind kind);
const char *errno_name(int error);
/* 0 if there is none. */
int errno_by_name(const char *name);

#endif

// SPDX-License-Identifier: GPL-2.0
/* One argument, by the type that its usage gives it. */
#include <arpa/inet.h>
#include <ctype.h>
#include <net/if.h>
#include <netinet/ether.h>
#include <stdlib.h>
#include <string.h>

#include "scenario/parser.h"

#define MAX_IDLE_SECONDS 600
#define MAX_DATA_BYTES 255

static const struct {
	const char *type;
	const char *noun;
} object_kinds[OBJECT_KIND_COUNT] = {
	[OBJECT_ID] = { "ID", "a CM id" },
	[OBJECT_FD] = { "FD", "an rdma_cm descriptor" },
	[OBJECT_DEV] = { "DEV", "a device" },
	[OBJECT_NETDEV] = { "NETDEV", "a netdev" },
	[OBJECT_NETNS] = { "NETNS", "a network namespace" },
	[OBJECT_SOCKET] = { "SOCKET", "a socket" },
	[OBJECT_CTX] = { "CTX", "a verbs context" },
	[OBJECT_PD] = { "PD", "a protection domain" },
	[OBJECT_MR] = { "MR", "a memory region" },
	[OBJECT_MW] = { "MW", "a memory window" },
	[OBJECT_CQ] = { "CQ", "a completion queue" },
	[OBJECT_CHANNEL] = { "CHANNEL", "a completion channel" },
	[OBJECT_SRQ] = { "SRQ", "a shared receive queue" },
	[OBJECT_QP] = { "QP", "a queue pair" },
	[OBJECT_AH] = { "AH", "an address handle" },
	[OBJECT_MAP] = { "MAP", "a mapping" },
	[OBJECT_UMAD] = { "UMAD", "a umad descriptor" },
	[OBJECT_TARGET] = { "TARGET", "a storage target" },
	[OBJECT_DISK] = { "DISK", "a remote disk" },
};

const char *object_kind_name(enum object_kind kind)
{
	return object_kinds[kind].type;
}

static int kind_by_type(const char *type)
{
	for (int i = 0; i < OBJECT_KIND_COUNT; i++)
		if (streq(object_kinds[i].type, type))
			return i;
	return NONE;
}

/* The kernel knows these by name, so every process can use them. */
static bool is_global(enum object_kind kind)
{
	return kind == OBJECT_DEV || kind == OBJECT_NETDEV ||
	       kind == OBJECT_NETNS || kind == OBJECT_TARGET ||
	       kind == OBJECT_DISK;
}

static int check_kernel_name(struct parser *parser, const char *name)
{
	if (check_name(parser, "an object", name))
		return -1;
	if (strlen(name) < IFNAMSIZ)
		return 0;
	return parse_error(parser, "the kernel limits '%s' to %d bytes", name,
			   IFNAMSIZ - 1);
}

/* A name may be used again, for the same kind of thing. */
static int define_object(struct parser *parser, int process,
			 enum object_kind kind, struct arg *arg)
{
	struct scenario *scenario = parser->scenario;

	if (is_global(kind) ? check_kernel_name(parser, arg->text) :
			      check_name(parser, "an object", arg->text))
		return -1;
	arg->number = find_object(scenario, arg->text);
	if (arg->number != NONE) {
		struct object_name *object = &scenario->objects.v[arg->number];

		object->process = process;
		if (object->kind == kind)
			return 0;
		return parse_error(parser, "'%s' is already %s", arg->text,
				   object_kinds[object->kind].noun);
	}
	if (scenario->objects.n == MAX_OBJECTS)
		return parse_error(parser, "more than the limit of %d objects",
				   MAX_OBJECTS);
	arg->number = (long long)scenario->objects.n;
	*vec_push(&scenario->objects) =
		(struct object_name){ xstrdup(arg->text), kind, process };
	return 0;
}

/* A device also stands for its netdev. */
static bool kind_fits(const char *types, enum object_kind kind)
{
	__autostrv struct strv allowed = {};

	strv_split(&allowed, types, "|");
	return strv_has(&allowed, object_kinds[kind].type) ||
	       (kind == OBJECT_DEV && strv_has(&allowed, "NETDEV"));
}

/* Two operations end objects, and it is easy to take one for the other. */
static const char *other_ending(const struct step *step, enum object_kind kind)
{
	const struct op *close = op_find("close");
	const struct op *destroy = op_find("destroy");
	__autostrv struct strv words = {};

	if (step->op != close && step->op != destroy)
		return "";
	strv_split(&words, (step->op == close ? destroy : close)->usage, " ");
	if (!kind_fits(words.v[1], kind))
		return "";
	return step->op == close ? "; use 'destroy'" : "; use 'close'";
}

/* After '@', only the object's numbers are used, so any process may name it. */
static int use_object(struct parser *parser, const struct step *step,
		      const char *types, struct arg *arg)
{
	const struct actor *actor = &parser->scenario->actors.v[step->actor];
	const struct object_name *object;
	bool foreign = *types == '@';

	arg->number = need_object(parser, arg->text);
	if (arg->number == NONE)
		return -1;
	object = &parser->scenario->objects.v[arg->number];
	if (!kind_fits(types + foreign, object->kind))
		return parse_error(parser, "'%s' is %s, and this takes %s%s",
				   arg->text, object_kinds[object->kind].noun,
				   types + foreign,
				   other_ending(step, object->kind));
	if (!foreign && !is_global(object->kind) &&
	    object->process != actor->process)
		return parse_error(out_of_order(parser),
				   "'%s' belongs to another process",
				   arg->text);
	if (actor->compat && object->kind >= OBJECT_CTX && !foreign)
		return parse_error(parser, "a 32-bit actor cannot use %s",
				   object_kinds[object->kind].noun);
	return 0;
}

static int parse_choice(struct parser *parser, const char *type,
			struct arg *arg)
{
	__autostrv struct strv choices = {};

	strv_split(&choices, type, "|");
	strv_for_each(choice, &choices) {
		if (strieq(*choice, arg->text)) {
			copy_string(arg->text, *choice, strlen(*choice) + 1);
			arg->number = choice - choices.v;
			return 0;
		}
	}
	return parse_error(parser, "expected %s, not '%s'", type, arg->text);
}

static bool read_host(struct parser *parser, const char *text, size_t len,
		      union address *address)
{
	__autofree char *host = xstrndup(text, len);

	if (inet_pton(AF_INET, host, &address->v4.sin_addr) == 1) {
		address->any.sa_family = AF_INET;
		return true;
	}
	address->any.sa_family = AF_INET6;
	add_need(parser, NEED_CONFIG, "IPV6");
	return inet_pton(AF_INET6, host, &address->v6.sin6_addr) == 1;
}

static bool read_port(const char *text, union address *address)
{
	long long port;

	if (*text != ':' || !parse_number(text + 1, &port) || port < 0 ||
	    port > UINT16_MAX)
		return false;
	/* It is at the same offset in both families. */
	address->v4.sin_port = htons((uint16_t)port);
	return true;
}

/* HOST, IPV4:PORT, [IPV6]:PORT, or "none". */
static bool read_address(struct parser *parser, struct arg *arg)
{
	const char *text = arg->text, *colon = strchr(text, ':');
	const char *bracket = strchr(text, ']');

	if (strieq(text, "none"))
		return true;
	if (*text == '[' && bracket)
		return read_host(parser, text + 1, bracket - text - 1,
				 &arg->address) &&
		       (!bracket[1] || read_port(bracket + 1, &arg->address));
	if (colon && colon == strrchr(text, ':'))
		return read_host(parser, text, colon - text, &arg->address) &&
		       read_port(colon, &arg->address);
	return read_host(parser, text, strlen(text), &arg->address);
}

static bool read_prefix(struct parser *parser, struct arg *arg)
{
	const char *slash = strchr(arg->text, '/');

	return slash &&
	       read_host(parser, arg->text, slash - arg->text, &arg->address) &&
	       parse_number(slash + 1, &arg->number) && arg->number >= 0 &&
	       arg->number <=
		       (arg->address.any.sa_family == AF_INET ? 32 : 128);
}

static bool read_number(struct parser *parser, struct arg *arg)
{
	return parse_number(arg->text, &arg->number) && arg->number >= 0 &&
	       arg->number <= UINT32_MAX;
}

/* It becomes milliseconds. */
static bool read_seconds(struct parser *parser, struct arg *arg)
{
	char *end;
	double seconds = strtod(arg->text, &end);

	if (arg->text[strspn(arg->text, "0123456789.")] || end == arg->text ||
	    *end || seconds > MAX_IDLE_SECONDS)
		return false;
	arg->number = (long long)(seconds * 1000);
	return true;
}

static bool read_exponent(struct parser *parser, struct arg *arg)
{
	return read_number(parser, arg) && arg->number <= 31;
}

static bool read_retries(struct parser *parser, struct arg *arg)
{
	return read_number(parser, arg) && arg->number <= 7;
}

static bool read_mac(struct parser *parser, struct arg *arg)
{
	return strlen(arg->text) == 17 &&
	       ether_aton_r(arg->text, (struct ether_addr *)arg->mac);
}

static bool read_data(struct parser *parser, struct arg *arg)
{
	return strlen(arg->text) <= MAX_DATA_BYTES;
}

static bool read_bytes(struct parser *parser, struct arg *arg)
{
	const char *c = skip_prefix(arg->text, "0x") ?: arg->text;

	arg->bytes = xzalloc(strlen(c) / 2 + 1);
	for (; *c; c += 2 + (c[2] == '_')) {
		const char digits[] = { c[0], c[1], '\0' };

		if (!isxdigit((unsigned char)c[0]) ||
		    !isxdigit((unsigned char)c[1]))
			return false;
		arg->bytes[arg->number++] = strtoul(digits, NULL, 16);
	}
	return arg->number <= MAX_RAW_BYTES;
}

static bool read_word(struct parser *parser, struct arg *arg)
{
	for (const char *c = arg->text; *c; c++)
		if (!isgraph((unsigned char)*c))
			return false;
	return *arg->text && *arg->text != '-' &&
	       strlen(arg->text) <= MAX_NAME_BYTES;
}

static bool read_text(struct parser *parser, struct arg *arg)
{
	return true;
}

static const struct {
	const char *type;
	const char *description;
	bool (*read)(struct parser *parser, struct arg *arg);
} plain_types[] = {
	{ "ADDR", "an address such as 192.0.2.1 or [2001:db8::1]:7",
	  read_address },
	{ "PREFIX", "an address and prefix such as 192.0.2.1/24", read_prefix },
	{ "N", "a number that fits in 32 bits", read_number },
	{ "SECONDS", "up to 600 seconds, such as 2 or 0.05", read_seconds },
	{ "EXPONENT", "a number from 0 to 31", read_exponent },
	{ "RETRIES", "a number from 0 to 7", read_retries },
	{ "MAC", "a MAC address such as 02:00:00:00:00:01", read_mac },
	{ "DATA", "at most 255 bytes", read_data },
	{ "BYTES", "up to 1024 bytes in hexadecimal, such as 0a00ff",
	  read_bytes },
	{ "WORD", "a short name", read_word },
	{ "MODULE", "a module's name", read_word },
	{ "TEXT", "text", read_text },
};

int parse_value(struct parser *parser, const struct step *step,
		const char *type, struct arg *arg)
{
	const struct actor *actor = &parser->scenario->actors.v[step->actor];

	for (size_t i = 0; i < ARRAY_SIZE(plain_types); i++) {
		if (!streq(type, plain_types[i].type))
			continue;
		if (plain_types[i].read(parser, arg))
			return 0;
		return parse_error(parser, "expected %s, not '%s'",
				   plain_types[i].description, arg->text);
	}
	if (streq(type, "POINT") || streq(type, "ACTOR")) {
		arg->number = *type == 'P' ? need_point(parser, arg->text) :
					     need_actor(parser, arg->text);
		return arg->number == NONE ? -1 : 0;
	}
	if (islower((unsigned char)*type))
		return parse_choice(parser, type, arg);
	arg->is_object = true;
	arg->is_new = *type == '+';
	if (arg->is_new)
		return define_object(parser, actor->process,
				     kind_by_type(type + 1), arg);
	return use_object(parser, step, type, arg);
}

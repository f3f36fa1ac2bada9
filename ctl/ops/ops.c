// SPDX-License-Identifier: GPL-2.0
/* What the operations share, and the two that take any kind of object. */
#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ops/ops.h"

static int op_destroy(struct call *call)
{
	struct object *object = object_at(call, 0);

	switch (name_of(call, object)->kind) {
	case OBJECT_ID:
		return cm_destroy(call, object);
	case OBJECT_FD:
	case OBJECT_NETNS:
	case OBJECT_SOCKET:
	case OBJECT_UMAD:
		return close_descriptor(call, object);
	default:
		return verbs_destroy(call, object);
	}
}

static const struct op general_ops[] = {
	{ "destroy ID|PD|MR|MW|CQ|CHANNEL|SRQ|QP|AH|MAP|NETNS [fd=FD] [response=unmapped]",
	  op_destroy, OP_COMPAT | OP_ENDS | OP_FORGETS, .rival = "destroy *" },
	{ "close FD|CTX|SOCKET|UMAD", op_destroy,
	  OP_COMPAT | OP_ENDS | OP_FORGETS, .rival = "close *" },
	{}
};
register_ops(general_ops);

const struct arg *arg_at(const struct call *call, size_t index)
{
	return step_arg(call->step, index);
}

struct object *object_at(const struct call *call, size_t index)
{
	return &call->objects[arg_at(call, index)->number];
}

struct object *object_option(const struct call *call, const char *key)
{
	const struct arg *arg = step_option(call->step, key);

	return arg ? &call->objects[arg->number] : NULL;
}

long long number_option(const struct call *call, const char *key,
			long long fallback)
{
	const struct arg *arg = step_option(call->step, key);

	return arg ? arg->number : fallback;
}

const char *text_option(const struct call *call, const char *key,
			const char *fallback)
{
	const struct arg *arg = step_option(call->step, key);

	return arg ? arg->text : fallback;
}

bool has_flag(const struct call *call, const char *key)
{
	return step_option(call->step, key);
}

const struct object_name *name_of(const struct call *call,
				  const struct object *object)
{
	return &call->scenario->objects.v[object - call->objects];
}

struct object *new_object(const struct call *call, size_t index)
{
	struct object *object = object_at(call, index);

	*object = (struct object){ .pid = getpid(), .fd = -1 };
	return object;
}

/* Allocates nothing: a parked actor may hold the mmap lock. */
void set_field(struct call *call, const char *name, const char *fmt, ...)
{
	char *fields = call->answer->fields;
	size_t used = strlen(fields);
	char value[300];
	va_list args;

	va_start(args, fmt);
	vsnprintf(value, sizeof(value), fmt, args);
	va_end(args);
	value[strcspn(value, "\n")] = '\0';
	snprintf(fields + used, FIELDS_SIZE - used, "%s=%s\n", name, value);
}

void set_address_field(struct call *call, const char *name, const void *from)
{
	char text[INET6_ADDRSTRLEN] = "none";
	union address address;

	memcpy(&address, from, sizeof(address));
	if (address.any.sa_family == AF_INET)
		inet_ntop(AF_INET, &address.v4.sin_addr, text, sizeof(text));
	if (address.any.sa_family == AF_INET6)
		inet_ntop(AF_INET6, &address.v6.sin6_addr, text, sizeof(text));
	set_field(call, name, "%s", text);
}

int result_of(long status)
{
	return status < 0 ? -errno : 0;
}

socklen_t address_size(const union address *address)
{
	return address->any.sa_family == AF_INET6 ? sizeof(address->v6) :
						    sizeof(address->v4);
}

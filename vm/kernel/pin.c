// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "util/file.h"
#include "util/json.h"
#include "vm/kernel/pin.h"

bool pin_read(struct pin *pin, const char *path)
{
	__autojson struct json_object *stored =
		file_exists(path) ? json_load(path) : NULL;

	if (!get(stored, "source"))
		return false;
	pin->version = xstrdup(get_text(stored, "version"));
	pin->release = xstrdup(get_text(stored, "release"));
	pin->source = xstrdup(get_text(stored, "source"));
	get_strings(stored, "packages", &pin->packages);
	return true;
}

int pin_write(const struct pin *pin, const char *path)
{
	__autojson struct json_object *stored = json_object_new_object();

	set_text(stored, "version", pin->version);
	if (pin->packages.n)
		set_text(stored, "release", pin->release);
	set_text(stored, "source", pin->source);
	if (pin->packages.n)
		set_strings(stored, "packages", &pin->packages);
	return json_save(path, stored);
}

void pin_free(struct pin *pin)
{
	free(pin->version);
	free(pin->release);
	free(pin->source);
	strv_free(&pin->packages);
}

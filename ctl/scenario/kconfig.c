// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "scenario/kconfig.h"

const char *config_value(const char *config, const char *name)
{
	__autofree char *line = xasprintf("\nCONFIG_%s=", name);
	const char *found = strstr(config, line);
	const char *value = found ? found + strlen(line) :
				    skip_prefix(config, line + 1);

	return value && *value != 'n' ? value : NULL;
}

bool config_is_module(const char *config, const char *name)
{
	const char *value = config_value(config, name);

	return value && *value == 'm';
}

enum flavor config_flavor(const char *config)
{
	if (config_value(config, "KMSAN"))
		return FLAVOR_KMSAN;
	return config_value(config, "KASAN") ? FLAVOR_KASAN : FLAVOR_STOCK;
}

// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "scenario/symbol.h"
#include "util/util.h"

const char *symbol_function(const char *symbol)
{
	return strchr(symbol, ':') ? strchr(symbol, ':') + 1 : symbol;
}

char *symbol_module(const char *symbol)
{
	return xstrndup(symbol, strchr(symbol, ':') ? strcspn(symbol, ":") : 0);
}

bool symbol_is_in(const char *symbol, const char *module)
{
	const char *rest = skip_prefix(symbol, module);

	return rest && *rest == ':';
}

bool symbols_share_module(const char *one, const char *other)
{
	return !strncmp(one, other, strcspn(one, ":") + 1);
}

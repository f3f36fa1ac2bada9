/* SPDX-License-Identifier: GPL-2.0 */
/* A function's name as the engine takes it: FUNCTION or MODULE:FUNCTION. */
#ifndef RXERACE_SYMBOL_H
#define RXERACE_SYMBOL_H

#include <stdbool.h>

const char *symbol_function(const char *symbol);
/* "" if it names none. Caller frees. */
char *symbol_module(const char *symbol);
bool symbol_is_in(const char *symbol, const char *module);
bool symbols_share_module(const char *one, const char *other);

#endif

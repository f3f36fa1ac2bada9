/* SPDX-License-Identifier: GPL-2.0 */
/* Questions about the text of a kernel's .config. */
#ifndef RXERACE_KCONFIG_H
#define RXERACE_KCONFIG_H

#include "scenario/scenario.h"

/* The start of the value of CONFIG_@name, or NULL if it is not set. */
const char *config_value(const char *config, const char *name);
bool config_is_module(const char *config, const char *name);
enum flavor config_flavor(const char *config);

#endif

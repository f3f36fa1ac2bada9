/* SPDX-License-Identifier: GPL-2.0 */
/* What a sweep knows of a function by its name. Each takes MODULE:FUNCTION. */
#ifndef RXERACE_CALLEES_H
#define RXERACE_CALLEES_H

#include <stdbool.h>

/* It is no part of the RDMA stack or its users. */
bool callee_is_outside(const char *callee);
/* Its module uses the stack, and is neither the core nor a provider. */
bool symbol_is_of_user(const char *symbol);
/* A point could name this call, and a kernel without debugging has it too. */
bool call_can_be_place(const char *callee, const char *caller);
/* It locks, waits, allocates, frees or copies, and so begins or ends many a window. */
bool callee_is_key(const char *callee);
/* It lets go of something, hands it on or looks it up, so a window may open after it. */
bool callee_opens_window(const char *callee);
/* It reads a string, whose owner may have changed it since the pointer was loaded. */
bool callee_reads_string(const char *callee);
/* Its return can be watched, and a task that could sleep before it can after. */
bool callee_has_safe_return(const char *callee);
/* What follows "fail" in a point that fails it as it really can, or NULL. */
const char *callee_failure(const char *callee);

#endif

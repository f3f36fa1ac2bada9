/* SPDX-License-Identifier: GPL-2.0 */
/* One worker's part of a sweep. */
#ifndef RXERACE_BATCH_H
#define RXERACE_BATCH_H

#include "explore/agenda.h"
#include "explore/explore.h"

/* If a place is there twice, the later trial counts. */
struct trials {
	VEC(struct trial) all;
};

extern const struct codec trials_codec;

/* Tries places until the agenda, the deadline or the stop ends that. */
struct trials *work_through(const struct sweep *sweep, struct agenda *agenda);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* The direct calls in a module, read from its machine code. */
#ifndef RXERACE_CALLGRAPH_H
#define RXERACE_CALLGRAPH_H

#include "vm/kernel/kernel.h"

/* @callees: each once, in the order of the code. Tail calls count. */
struct caller {
	char *name;
	struct strv callees;
};

/* All zeroes is empty. */
struct call_graph {
	char *module;
	VEC(struct caller) functions;
};

/* Fills an empty @graph from the RDMA module that defines @function. */
int call_graph_around(struct call_graph *graph, const struct kernel *kernel,
		      const char *function);
/* Never NULL. It is empty for a function that the module does not define. */
const struct strv *call_graph_callees(const struct call_graph *graph,
				      const char *function);
void call_graph_free(struct call_graph *graph);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* The direct calls in a module, read from its machine code. */
#ifndef RXERACE_CALLGRAPH_H
#define RXERACE_CALLGRAPH_H

#include "vm/kernel/kernel.h"

/* A call, or with no @callee, a jump back to @target. Both count from the function's start. */
struct branch {
	size_t offset;
	size_t target;
	char *callee;
};

/*
 * struct caller - one function
 * @callees: each once, in the order of the code. Tail calls count.
 * @branches: in the order of the code, but for its cold part
 * @size: as the kernel prints it, which is up to the next symbol
 * @traceable: the function tracer would see a step enter it
 */
struct caller {
	char *name;
	struct strv callees;
	VEC(struct branch) branches;
	size_t size;
	bool traceable;
};

/* All zeroes is empty. */
struct call_graph {
	char *module;
	VEC(struct caller) functions;
};

/* It is part of the RDMA core, a provider, or one of the core's users. */
bool module_is_of_stack(const struct kernel *kernel, const char *name);
/* Fills an empty @graph from such a module. */
int call_graph_of(struct call_graph *graph, const struct kernel *kernel,
		  const char *module);
/* Fills an empty @graph from the RDMA module that defines @function. */
int call_graph_around(struct call_graph *graph, const struct kernel *kernel,
		      const char *function);
/* Never NULL. It is empty for a function that the module does not define. */
const struct strv *call_graph_callees(const struct call_graph *graph,
				      const char *function);
/*
 * Appends what @function calls last before @offset, up to @count callees. It appends
 * nothing unless the function has @size bytes, since other builds have other offsets.
 */
void call_graph_before(const struct call_graph *graph, const char *function,
		       size_t offset, size_t size, size_t count,
		       struct strv *callees);
void call_graph_free(struct call_graph *graph);

#endif

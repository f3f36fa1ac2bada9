/* SPDX-License-Identifier: GPL-2.0 */
/* The parts that main.c starts, in this order. */
#ifndef RXERACE_INIT_H
#define RXERACE_INIT_H

int rxerace_symbols_init(void);
void rxerace_rcu_init(void);

int rxerace_workqueues_init(void);
void rxerace_workqueues_exit(void);

int rxerace_waits_init(void);
void rxerace_waits_exit(void);

int rxerace_probes_init(void);
void rxerace_probes_exit(void);

int rxerace_devices_init(void);
void rxerace_devices_exit(void);

void rxerace_debugfs_init(void);
void rxerace_debugfs_exit(void);

#endif

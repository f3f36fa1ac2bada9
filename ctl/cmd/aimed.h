/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RXERACE_CMD_AIMED_H
#define RXERACE_CMD_AIMED_H

#include "campaign/campaign.h"
#include "cmd/cmd.h"

/* Where a quick kernel comes before a better one, it gets this much of the budget. */
#define QUICK_SHARE 0.3

/* Returns 0, or the status to exit with. */
int catalogue_read(struct catalogue *catalogue);
struct suite *aimed_suite(const struct options *options);
double budget_of(const struct options *options);
struct campaign campaign_for(const struct options *options,
			     struct kernel *kernel, double seconds);
/* Makes @options stock, and gives that kernel if it can be had at once. Silent. */
struct kernel *stock_image_for(struct options *options);

/* reply.c: --format mail. @letter is the mail to answer, unless --report names one. */
int print_reply(const struct options *options, const struct suite *suite,
		const struct scenario *scenario, const struct letter *letter);

#endif

// SPDX-License-Identifier: GPL-2.0
/* --format mail: gathering what a reply needs. */
#include <stdlib.h>
#include <unistd.h>

#include "cmd/aimed.h"
#include "render/reply.h"

int check_report(const struct options *options)
{
	if (!options->report)
		return 0;
	if (!streq(options->format, "mail"))
		return fail("--report goes with --format mail");
	return access(options->report, R_OK) && !streq(options->report, "-") ?
		       fail_at(options->report, 0, "%m") :
		       0;
}

int print_reply(const struct options *options, const struct suite *suite,
		const struct scenario *scenario, const struct letter *letter)
{
	__cleanup(letters_free) struct letters letters = {};
	struct reply reply = { suite, scenario };
	__autobuf struct buf text = {};

	if (options->report && letters_read(&letters, options->report, true))
		return -1;
	letter = letters.v ?: letter;
	if (letter) {
		reply.mail = &letter->mail;
		reply.tags = &letter->tags;
		reply.title = letter->pasted.reports.n ?
				      letter->pasted.reports.v->title :
				      NULL;
	}
	reply.patches = options->reverts.n ? &options->reverts :
					     &options->patches;
	reply.is_revert = options->reverts.n;
	render_reply(&text, &reply);
	return print_out(buf_str(&text));
}

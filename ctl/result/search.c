// SPDX-License-Identifier: GPL-2.0
#include "result/search.h"

static const struct member window_members[] = {
	MEMBER(window, line, ALWAYS),	 MEMBER(window, worker, ALWAYS),
	MEMBER(window, first, ALWAYS),	 MEMBER(window, last, ALWAYS),
	MEMBER(window, places, ALWAYS),	 MEMBER(window, closed_by, OPTIONAL),
	MEMBER(window, with, OPTIONAL),	 MEMBER(window, failure, OPTIONAL),
	MEMBER(window, after, OPTIONAL), MEMBER(window, error, OPTIONAL),
};
static const struct codec window_codec = CODEC(window, AS_READ(window));

static const struct member finding_members[] = {
	MEMBER(finding, title, ALWAYS),
	MEMBER(finding, other_titles, OPTIONAL),
	LIST_MEMBER(finding, windows, window, ALWAYS),
	MEMBER(finding, report, OPTIONAL),
	MEMBER(finding, found_at, OPTIONAL),
	MEMBER(finding, point, ALWAYS, GIVEN(finding, is_written)),
	MEMBER(finding, text, ALWAYS, GIVEN(finding, is_written)),
	MEMBER(finding, runs, ALWAYS, GIVEN(finding, is_written)),
	MEMBER(finding, reproduced, ALWAYS, GIVEN(finding, is_written)),
	MEMBER(finding, file, OPTIONAL),
};
const struct codec finding_codec = CODEC(finding, AS_READ(finding));

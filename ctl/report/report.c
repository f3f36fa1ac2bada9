// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "report/internal.h"

void reports_from_log(struct report_list *reports, const char *log)
{
	const char *end = log + strlen(log);
	struct scanner scanner = {
		.floor = log, .at = log, .limit = end, .end = end
	};
	struct extent extent;

	while (scanner_next(&scanner, &extent)) {
		struct report *report = vec_push(reports);

		report_describe(report, &extent);
		report->offset = extent.text.start - log;
	}
}

bool report_damages_kernel(const struct report *report)
{
	switch (report->kind) {
	case REPORT_OOPS:
	case REPORT_KASAN:
	case REPORT_REFCOUNT:
	case REPORT_LIST:
	case REPORT_PANIC:
	case REPORT_KFENCE:
	case REPORT_CORRUPTION:
		return true;
	default:
		return false;
	}
}

void report_copy(struct report *to, const struct report *from)
{
	*to = *from;
	to->title = from->title ? xstrdup(from->title) : NULL;
	to->text = from->text ? xstrdup(from->text) : NULL;
	to->stack = (struct strv){};
	strv_add_all(&to->stack, &from->stack);
}

void report_free(struct report *report)
{
	free(report->title);
	free(report->text);
	strv_free(&report->stack);
	*report = (struct report){};
}

void report_list_free(struct report_list *reports)
{
	vec_for_each(report, reports)
		report_free(report);
	free(reports->v);
	*reports = (struct report_list){};
}

bool stack_takes_device_down(const struct strv *stack)
{
	static const char *const frames[] = {
		"*ib_unregister_device*",
		"ib_device_release",
		"ib_dealloc_device",
	};

	strv_for_each(frame, stack)
		if (matches_any(frames, *frame))
			return true;
	return false;
}

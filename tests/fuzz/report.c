// SPDX-License-Identifier: GPL-2.0
/* For libFuzzer: each input as a console log, and as a pasted report. */
#include <stdlib.h>
#include <string.h>

#include "report/report.h"
#include "running/exchange.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(const struct report_list *reports)
{
	vec_for_each(report, reports)
		if (!*report->title || !ends_with(report->text, "\n"))
			abort();
}

static void fuzz_log(const char *log)
{
	__autostrv struct strv stack = {};
	struct report_list reports = {};
	__autobuf struct buf completed = {};

	reports_from_log(&reports, log);
	check(&reports);
	vec_for_each(report, &reports)
		if (report->offset >= strlen(log) ||
		    (report > reports.v && report->offset <= report[-1].offset))
			abort();
	report_list_free(&reports);
	stack_from_text(&stack, log);
	free(hung_task_title(&stack));
	buf_puts(&completed, log + strlen(log) / 2);
	log_add_console(&completed, log, 1.0);
}

static void fuzz_pasted(const struct buf *input)
{
	FILE *file = fmemopen(input->data, input->len, "r");
	struct pasted pasted;

	if (!file || pasted_read(&pasted, file, "input"))
		abort();
	check(&pasted.reports);
	pasted_free(&pasted);
	fclose(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	__autobuf struct buf input = {};

	buf_add(&input, data, size);
	fuzz_log(input.data);
	fuzz_pasted(&input);
	return 0;
}

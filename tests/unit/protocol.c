// SPDX-License-Identifier: GPL-2.0
/* Messages cross the wire whole, or are known to be garbled. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/message.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

static void pass(struct message *to, const struct message *from)
{
	struct channel channel = {};
	__autofree char *line = NULL;

	message_queue(&channel, from);
	channel.in = take_over(&channel.out);
	line = channel_take(&channel);
	assert_int_equal(channel.in.len, 0);
	message_parse(to, line);
	buf_free(&channel.in);
}

static enum message_kind kind_of(const char *line)
{
	__automessage struct message message = {};

	message_parse(&message, line);
	return message.kind;
}

static void each_kind_arrives_as_itself(void **state)
{
	__automessage struct message got = {};

	for (int kind = 0; kind < MESSAGE_KINDS; kind++) {
		struct message sent;

		memset(&sent, 0, sizeof(sent));
		sent.kind = kind;
		pass(&got, &sent);
		assert_int_equal(got.kind, kind);
	}
}

static void a_step_keeps_its_facts(void **state)
{
	__automessage struct message got = {};
	struct step_facts facts = {
		.index = 7,
		.got = { OUTCOME_PARKED, 0, 2, NONE },
		.as_written = true,
		.fields = { &(struct pair){ "type", "a \"b\"" }, 1 },
		.output = "one\ntwo\xff",
		.end = 1LL << 60,
	};

	pass(&got, &(struct message){ MESSAGE_STEP, .step = facts });
	assert_int_equal(got.step.index, 7);
	assert_memory_equal(&got.step.got, &facts.got, sizeof(facts.got));
	assert_true(got.step.as_written);
	assert_false(got.step.not_taken);
	assert_string_equal(pairs_get(&got.step.fields, "type"), "a \"b\"");
	assert_string_equal(got.step.output, "one\ntwo\xef\xbf\xbd");
	assert_null(got.step.stack);
	assert_int_equal(got.step.end, 1LL << 60);
}

static void false_differs_from_unsaid(void **state)
{
	__automessage struct message got = {};

	pass(&got, &(struct message){ MESSAGE_DONE, .done = {} });
	assert_false(got.done.knows_lockdep);
	pass(&got, &(struct message){ MESSAGE_DONE,
				      .done = { .knows_lockdep = true } });
	assert_true(got.done.knows_lockdep);
	assert_false(got.done.lockdep);
}

static void what_is_not_whole_is_garbled(void **state)
{
	static const char *const lines[] = {
		"",
		"null",
		"[]",
		"{}",
		"{'is':'novel'}",
		"{'is':'left','kind':'mod",
		"{'is':'left','kind':'module','name':'x'}",
		"{'is':'left','kind':'module','name':'x','count':'1'}",
		"{'is':'left','kind':'modem','name':'x','count':1}",
		"{'is':'left','kind':'module','name':null,'count':1}",
		"{'is':'unpack','size':-1}",
		"{'is':'stuck','actor':'a','line':4294967297,'stack':''}",
		"{'is':'points','functions':['f',1]}",
	};

	assert_int_equal(
		kind_of("{'is':'left','kind':'module','name':'x','count':1}"),
		MESSAGE_LEFT);
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		if (kind_of(lines[i]) != MESSAGE_GARBLED)
			fail_msg("took %s", lines[i]);
}

static void a_line_waits_for_its_end(void **state)
{
	struct channel channel = {};
	__autofree char *line = NULL;

	buf_puts(&channel.in, "{\"is\":");
	assert_null(channel_take(&channel));
	buf_puts(&channel.in, "\"ready\"}\narchive");
	line = channel_take(&channel);
	assert_int_equal(kind_of(line), MESSAGE_READY);
	assert_string_equal(channel.in.data, "archive");
	buf_free(&channel.in);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_kind_arrives_as_itself),
		cmocka_unit_test(a_step_keeps_its_facts),
		cmocka_unit_test(false_differs_from_unsaid),
		cmocka_unit_test(what_is_not_whole_is_garbled),
		cmocka_unit_test(a_line_waits_for_its_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

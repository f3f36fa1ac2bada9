// SPDX-License-Identifier: GPL-2.0
/* A run is clean only if the guest has sent every fact. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "running/exchange.h"

/* cmocka has a fail() of its own, so it comes after util.h. */
#include <cmocka.h>

#define WARNING(function)                                         \
	"WARNING: CPU: 0 PID: 1 at a.c:1 " function "+0x1/0x2\\n" \
	"---[ end trace 0000000000000000 ]---\\n"
#define PROBING                                                                       \
	"BUG: KMSAN: uninit-value in memcmp+0x1/0x2\\n memcmp+0x1/0x2\\n"             \
	" __text_poke+0x1/0x2\\n text_poke+0x1/0x2\\n arch_prepare_kprobe+0x1/0x2\\n" \
	" register_kprobe+0x1/0x2\\n"
#define BOOT_WITH(text, records, lockdep, taint)                        \
	"{'is':'boot','text':'" text "','last':9,'records':" #records   \
	",'time':1,'detectors':['lockdep','KASAN'],'lockdep':" #lockdep \
	",'taint':" #taint "}"
#define LOG(text, last) \
	"{'is':'log','text':'" text "','last':" #last ",'records':1,'time':2}"
#define STEP(index) \
	"{'is':'step','index':" #index ",'outcome':'ok','as_written':true}"
#define DONE_WITH(sent, more) \
	"{'is':'done','sent':" #sent ",'broken':false," more "}"
#define DONE(sent) DONE_WITH(sent, "'taint':0,'quiet':true,'lockdep':true")
#define BOOT BOOT_WITH("", 10, true, 0)
#define MESSAGES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static void deliver(struct exchange *exchange, const char *const *lines)
{
	__automessage struct message message = {};
	bool goes_on = true;

	for (; *lines && goes_on; lines++) {
		message_parse(&message, *lines);
		if (message.kind != MESSAGE_DONE) {
			goes_on = exchange_take(exchange, &message);
			continue;
		}
		exchange_take_done(exchange, &message.done);
		exchange_end_run(exchange, &message.done);
	}
}

/* With a @console, the guest dies after the messages. */
static void expect(const char *const *lines, const char *console,
		   enum verdict verdict, const char *words)
{
	__autoscenario struct scenario *scenario = scenario_parse(
		"s.race", "bug WARNING in named\ndevice r0\na: read x\n");
	__autorun struct run *run = run_new();
	__autofree char *json = NULL;
	struct guest_state guest = {};
	struct exchange exchange = { &guest, true, scenario, run };

	deliver(&exchange, lines);
	if (console)
		exchange_lose(&exchange, console, 0, true);
	replace_text(&run->log, buf_str(&exchange.log));
	run_judge(run, scenario);
	json = codec_line(&run_codec, run);
	assert_string_equal(verdict_names[run->verdict],
			    verdict_names[verdict]);
	if (!strstr(json, words))
		fail_msg("no '%s' in %s", words, json);
	exchange_free(&exchange);
	buf_free(&guest.boot_log);
}

static void all_facts_make_it_clean(void **state)
{
	expect(MESSAGES(BOOT, STEP(0), LOG("hello\\n", 10), STEP(1), DONE(4)),
	       NULL, VERDICT_CLEAN, "hello");
}

static void a_missing_fact_is_an_error(void **state)
{
	expect(MESSAGES(STEP(0), STEP(1), DONE(2)), NULL, VERDICT_ERROR,
	       "of the boot");
	expect(MESSAGES(BOOT, STEP(0), DONE(2)), NULL, VERDICT_ERROR,
	       "no outcome");
	expect(MESSAGES(BOOT, STEP(1), DONE(2)), NULL, VERDICT_ERROR,
	       "out of turn");
	expect(MESSAGES(BOOT, STEP(0), STEP(1), DONE(4)), NULL, VERDICT_ERROR,
	       "is missing");
	expect(MESSAGES(BOOT, STEP(0), "{'is':'pro", STEP(1), DONE(4)), NULL,
	       VERDICT_ERROR, "garbled");
	expect(MESSAGES(BOOT, STEP(0), "{'is':'step','index':1}", DONE(3)),
	       NULL, VERDICT_ERROR, "garbled");
	expect(MESSAGES(BOOT, STEP(0), STEP(1), DONE_WITH(3, "'taint':0")),
	       NULL, VERDICT_ERROR, "pending");
}

static void a_gap_in_the_log_is_an_error(void **state)
{
	expect(MESSAGES(BOOT, STEP(0), LOG("", 12), STEP(1), DONE(4)), NULL,
	       VERDICT_ERROR, "2 lines were lost");
	expect(MESSAGES(BOOT_WITH("", 9, true, 0), STEP(0), STEP(1), DONE(3)),
	       NULL, VERDICT_ERROR, "during the boot");
}

static void a_stopped_detector_is_an_error(void **state)
{
	expect(MESSAGES(BOOT_WITH("", 10, false, 0), STEP(0), STEP(1), DONE(3)),
	       NULL, VERDICT_ERROR, "lockdep had turned");
	expect(MESSAGES(BOOT_WITH("", 10, true, 32), STEP(0), STEP(1), DONE(3)),
	       NULL, VERDICT_ERROR, "KASAN had turned");
	expect(MESSAGES(BOOT, STEP(0), STEP(1),
			DONE_WITH(3, "'taint':0,'quiet':true,'lockdep':false")),
	       NULL, VERDICT_ERROR, "lockdep turned");
}

static void only_a_telling_taint_counts(void **state)
{
	expect(MESSAGES(BOOT, STEP(0), STEP(1),
			DONE_WITH(3, "'taint':512,'quiet':true")),
	       NULL, VERDICT_UNEXPECTED, "tainted (W) during");
	expect(MESSAGES(BOOT_WITH("", 10, true, 512), STEP(0), STEP(1),
			DONE(3)),
	       NULL, VERDICT_UNEXPECTED, "tainted (W) as it booted");
	expect(MESSAGES(BOOT, STEP(0), STEP(1),
			DONE_WITH(3, "'taint':12288,'quiet':true")),
	       NULL, VERDICT_CLEAN, "");
}

static void our_probes_may_taint_the_boot(void **state)
{
	expect(MESSAGES(BOOT_WITH(PROBING, 10, true, 512), STEP(0), STEP(1),
			DONE(3)),
	       NULL, VERDICT_CLEAN, "");
}

static void the_run_outranks_the_boot(void **state)
{
	expect(MESSAGES(BOOT_WITH(WARNING("early"), 10, true, 512), STEP(0),
			STEP(1), DONE(3)),
	       NULL, VERDICT_UNEXPECTED, "\"bug\":\"WARNING in early\"");
	expect(MESSAGES(BOOT_WITH(WARNING("early"), 10, true, 512), STEP(0),
			LOG(WARNING("named"), 10), STEP(1), DONE(4)),
	       NULL, VERDICT_REPRODUCED,
	       "[\"WARNING in early\",\"WARNING in named\"]");
}

static void a_death_in_set_up_is_ours(void **state)
{
	static const char console[] =
		"[ 5.0] double fault: 0000 [#1] SMP\n[ 5.0] RIP: 0010:f+0x1/0x2\n";

	expect(MESSAGES(BOOT), console, VERDICT_ERROR, "before the first step");
	expect(MESSAGES(BOOT, STEP(0)), console, VERDICT_UNEXPECTED,
	       "double fault in f");
	expect(MESSAGES(BOOT, STEP(0)), "", VERDICT_ERROR, "the guest stopped");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(all_facts_make_it_clean),
		cmocka_unit_test(a_missing_fact_is_an_error),
		cmocka_unit_test(a_gap_in_the_log_is_an_error),
		cmocka_unit_test(a_stopped_detector_is_an_error),
		cmocka_unit_test(only_a_telling_taint_counts),
		cmocka_unit_test(our_probes_may_taint_the_boot),
		cmocka_unit_test(the_run_outranks_the_boot),
		cmocka_unit_test(a_death_in_set_up_is_ours),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

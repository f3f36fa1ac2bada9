// SPDX-License-Identifier: GPL-2.0
/*
 * The kprobes behind function points. Registering one is slow, so a session
 * can keep it between the points that use it. All under rxerace_mutex.
 */
#include <linux/module.h>
#include <asm/nops.h>

#include "init.h"
#include "lock.h"
#include "point.h"
#include "probe.h"
#include "request.h"
#include "trace.h"
#include "visit.h"

static struct probe probes[MAX_PROBES];

/* These run while the stack and "current" belong to different tasks. */
static const char *const unsafe_functions[] = {
	"__switch_to",
	"ret_from_fork",
};

/* With a post-handler a probe stays a breakpoint, and may change the IP. */
void rxerace_keep_unoptimised(struct kprobe *kprobe, struct pt_regs *regs,
			      unsigned long flags)
{
}

static int register_at(struct probe *probe, unsigned long address)
{
	bool is_idle = probe->is_brief && !rxerace_probe_is_watched(probe);

	probe->kprobe = (struct kprobe){
		.addr = (kprobe_opcode_t *)address,
		.flags = is_idle ? KPROBE_FLAG_DISABLED : 0,
		.pre_handler = rxerace_divert,
		.post_handler = rxerace_keep_unoptimised,
	};
	return register_kprobe(&probe->kprobe);
}

/*
 * A kprobe on the tracer's nop goes through ftrace, which visits every function of
 * the kernel to turn it on or off. One just after it is a single byte, though each
 * hit is dearer. Nothing has run in between. Returns 0 if there is no such nop.
 */
unsigned long rxerace_after_tracer_nop(unsigned long entry)
{
	static const u8 nop[] = { BYTES_NOP5 };

	for (int pad = 0; pad <= ENDBR_INSN_SIZE; pad += ENDBR_INSN_SIZE ?: 1)
		if (!memcmp((void *)(entry + pad), nop, sizeof(nop)))
			return entry + pad + sizeof(nop);
	return 0;
}

static int register_probe(struct probe *probe, unsigned long entry)
{
	unsigned long after =
		probe->is_brief ? rxerace_after_tracer_nop(entry) : 0;
	int err = after ? register_at(probe, after) : -ENOENT;

	if (err)
		err = register_at(probe, entry);
	probe->entry = entry;
	probe->registered = !err;
	return err;
}

static void unregister_probe(struct probe *probe)
{
	if (probe->registered)
		unregister_kprobe(&probe->kprobe);
	probe->registered = false;
}

static struct probe *find_by_symbol(const char *symbol)
{
	for (struct probe *probe = probes; probe < probes + MAX_PROBES; probe++)
		if (!strcmp(probe->symbol, symbol))
			return probe;
	return NULL;
}

static struct probe *find_by_address(unsigned long address)
{
	for (struct probe *probe = probes; probe < probes + MAX_PROBES; probe++)
		if (probe->registered && probe->entry == address)
			return probe;
	return NULL;
}

static bool is_unsafe(const char *symbol)
{
	for (size_t i = 0; i < ARRAY_SIZE(unsafe_functions); i++)
		if (strstr(symbol, unsafe_functions[i]))
			return true;
	return false;
}

static int refuse_unsafe(struct request *req, const char *symbol)
{
	return rxerace_refuse(req, -EPERM, "'%s' cannot be probed safely",
			      symbol);
}

static struct probe *create_probe(struct request *req, const char *symbol,
				  bool brief)
{
	unsigned long address = 0;
	struct probe *probe;
	int err;

	err = rxerace_symbol_resolve(req, symbol, &address);
	if (err && err != -EAGAIN)
		return ERR_PTR(err);
	probe = address ? find_by_address(address) : NULL;
	if (probe)
		return probe;

	probe = find_by_symbol("");
	if (!probe)
		return ERR_PTR(rxerace_refuse(
			req, -ENOSPC, "more than %d functions are probed",
			MAX_PROBES));
	probe->is_brief = brief;
	if (is_unsafe(symbol) || (address && register_probe(probe, address)))
		return ERR_PTR(refuse_unsafe(req, symbol));
	strscpy(probe->symbol, symbol, sizeof(probe->symbol));
	return probe;
}

/* Only a probe that this makes is @brief. */
struct probe *rxerace_probe_get(struct request *req, const char *symbol,
				bool brief)
{
	struct probe *probe = find_by_symbol(symbol);

	lockdep_assert_held(&rxerace_mutex);
	if (!probe)
		probe = create_probe(req, symbol, brief);
	if (!IS_ERR(probe))
		probe->users++;
	return probe;
}

/* A disabled kprobe is checked in full, but patches no text. */
int rxerace_probe_check(struct request *req, const char *symbol)
{
	struct kprobe kprobe = { .flags = KPROBE_FLAG_DISABLED };
	unsigned long address;
	int err = rxerace_symbol_resolve(req, symbol, &address);

	if (err == -EAGAIN)
		return rxerace_refuse(req, -ENOENT,
				      "the module of '%s' is not loaded",
				      symbol);
	if (err)
		return err;
	kprobe.addr = (kprobe_opcode_t *)address;
	if (is_unsafe(symbol) || register_kprobe(&kprobe))
		return refuse_unsafe(req, symbol);
	unregister_kprobe(&kprobe);
	return 0;
}

/* Patching text interrupts every CPU, and one that spins may not answer. */
static void rest_probe(struct probe *probe)
{
	struct cpumask spinning;

	rxerace_spinning_cpus(&spinning);
	if (!probe->is_brief || !probe->registered ||
	    rxerace_probe_is_watched(probe) || !cpumask_empty(&spinning))
		return;
	rxerace_visits_drain(probe);
	disable_kprobe(&probe->kprobe);
}

void rxerace_probe_put(struct probe *probe)
{
	lockdep_assert_held(&rxerace_mutex);
	if (--probe->users) {
		rest_probe(probe);
		return;
	}
	rxerace_visits_drain(probe);
	unregister_probe(probe);
	probe->symbol[0] = '\0';
}

void rxerace_probe_watch(struct probe *probe, bool at_return, int change)
{
	lockdep_assert_held(&rxerace_mutex);
	WRITE_ONCE(probe->watchers[at_return],
		   probe->watchers[at_return] + change);
	if (probe->is_brief && probe->registered && change > 0)
		enable_kprobe(&probe->kprobe);
}

/*
 * Hands the caller's reference to @session. A return is watched from now on,
 * since only a call that began under watch can be caught as it ends.
 */
void rxerace_probe_keep(struct session *session, struct probe *probe,
			bool at_return)
{
	if (__test_and_set_bit(probe - probes, session->prepared[at_return]))
		rxerace_probe_put(probe);
	else if (at_return)
		rxerace_probe_watch(probe, true, 1);
}

void rxerace_probes_forget(struct session *session)
{
	rxerace_mutex_lock();
	for (int i = 0; i < MAX_PROBES; i++) {
		if (__test_and_clear_bit(i, session->prepared[true])) {
			rxerace_probe_watch(&probes[i], true, -1);
			rxerace_probe_put(&probes[i]);
		}
		if (__test_and_clear_bit(i, session->prepared[false]))
			rxerace_probe_put(&probes[i]);
	}
	rxerace_mutex_unlock();
}

static void follow_module(struct probe *probe, struct module *module,
			  bool loaded)
{
	struct request req = {};
	unsigned long address;

	if (!loaded && within_module(probe->entry, module))
		unregister_probe(probe);
	if (!loaded || probe->registered)
		return;
	if (!rxerace_symbol_resolve(&req, probe->symbol, &address) &&
	    within_module(address, module) && register_probe(probe, address))
		rxerace_event("-", "refused", "'%s' cannot be probed safely",
			      probe->symbol);
}

static int module_changed(struct notifier_block *block, unsigned long state,
			  void *module)
{
	bool loaded = state == MODULE_STATE_COMING;

	if (!loaded && state != MODULE_STATE_GOING)
		return NOTIFY_DONE;
	rxerace_mutex_lock();
	for (struct probe *probe = probes; probe < probes + MAX_PROBES; probe++)
		if (probe->users)
			follow_module(probe, module, loaded);
	rxerace_record_module(module, loaded);
	rxerace_mutex_unlock();
	return NOTIFY_OK;
}

/* Runs after kprobes has read a new module's list of forbidden functions. */
static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
	.priority = -1,
};

int rxerace_probes_init(void)
{
	return register_module_notifier(&module_notifier);
}

void rxerace_probes_exit(void)
{
	unregister_module_notifier(&module_notifier);
}

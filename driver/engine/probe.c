// SPDX-License-Identifier: GPL-2.0
/*
 * The kprobes behind function points. Registering one is slow, so a session
 * can keep it between the points that use it. All under rxerace_mutex.
 */
#include <linux/module.h>

#include "init.h"
#include "lock.h"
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

/* With a post-handler a probe is not optimised, so it may change the IP. */
static void keep_unoptimised(struct kprobe *kprobe, struct pt_regs *regs,
			     unsigned long flags)
{
}

static int register_probe(struct probe *probe, unsigned long address)
{
	int err;

	probe->kprobe = (struct kprobe){
		.addr = (kprobe_opcode_t *)address,
		.pre_handler = rxerace_divert,
		.post_handler = keep_unoptimised,
	};
	err = register_kprobe(&probe->kprobe);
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

/* Under IBT, a kprobe on a function sits after its landing pad. */
static struct probe *find_by_address(unsigned long address)
{
	for (struct probe *probe = probes; probe < probes + MAX_PROBES; probe++)
		if (probe->registered &&
		    (unsigned long)probe->kprobe.addr - address <=
			    ENDBR_INSN_SIZE)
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

static struct probe *create_probe(struct request *req, const char *symbol)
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
	if (is_unsafe(symbol) || (address && register_probe(probe, address)))
		return ERR_PTR(refuse_unsafe(req, symbol));
	strscpy(probe->symbol, symbol, sizeof(probe->symbol));
	return probe;
}

struct probe *rxerace_probe_get(struct request *req, const char *symbol)
{
	struct probe *probe = find_by_symbol(symbol);

	lockdep_assert_held(&rxerace_mutex);
	if (!probe)
		probe = create_probe(req, symbol);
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

void rxerace_probe_put(struct probe *probe)
{
	lockdep_assert_held(&rxerace_mutex);
	if (--probe->users)
		return;
	rxerace_visits_drain(probe);
	unregister_probe(probe);
	probe->symbol[0] = '\0';
}

void rxerace_probe_watch(struct probe *probe, bool at_return, int change)
{
	lockdep_assert_held(&rxerace_mutex);
	WRITE_ONCE(probe->watchers[at_return],
		   probe->watchers[at_return] + change);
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

	if (!loaded && within_module((unsigned long)probe->kprobe.addr, module))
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

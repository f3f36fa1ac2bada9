// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "util/file.h"
#include "util/key.h"
#include "vm/machine/host.h"

/* The lines of /proc/cpuinfo that say what a guest's kernel has adapted itself to. */
static const char *const cpu_traits[] = {
	"vendor_id*", "cpu family*", "model*",	       "stepping*",
	"microcode*", "flags*",	     "address sizes*",
};

static const char *kvm_problem;

/* /dev/kvm can open on a nested host and yet never run a guest. */
const char *kvm_unusable(void)
{
	__autobuf struct buf cpus = {};
	static bool checked;

	if (checked)
		return kvm_problem;
	checked = true;
	try_read_file("/proc/cpuinfo", &cpus);
	if (getenv("RXERACE_NO_KVM"))
		kvm_problem = "RXERACE_NO_KVM is set";
	else if (!strstr(buf_str(&cpus), " vmx") &&
		 !strstr(buf_str(&cpus), " svm"))
		kvm_problem = "the CPU has no vmx or svm flag";
	else if (access("/dev/kvm", R_OK | W_OK))
		kvm_problem = "/dev/kvm cannot be opened";
	return kvm_problem;
}

void kvm_give_up(void)
{
	kvm_problem = "it did not boot the guest";
}

/* An emulated guest depends on the CPU too, for the rate of its clock. */
void key_add_host(struct buf *key)
{
	__autostrv struct strv traits = {};
	__autostrv struct strv lines = {};
	__autobuf struct buf cpus = {};
	struct utsname host;

	try_read_file("/proc/cpuinfo", &cpus);
	strv_split(&lines, buf_str(&cpus), "\n");
	strv_for_each(line, &lines)
		if (matches_any(cpu_traits, *line))
			strv_add_unique(&traits, *line);
	strv_for_each(trait, &traits)
		key_add(key, *trait);
	if (kvm_unusable() || uname(&host))
		return;
	key_add(key, host.release);
	key_add(key, host.version);
}

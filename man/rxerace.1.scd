rxerace(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

rxerace - reproduce races in the Linux RDMA stack on demand

# SYNOPSIS

*rxerace* _COMMAND_ [_OPTION_...] [_ARGUMENT_...]

*rxerace* *--help* | *--version*

# DESCRIPTION

*rxerace* boots a kernel in QEMU with a software RDMA device, and runs
scenarios on it. A scenario stops tasks at chosen points and lets them go in a
written order, so that a race happens on every run. See *rxerace-race*(5).

It needs no root and loads nothing on the host. Results go to standard output,
and progress to standard error. A _SCENARIO_ is a name from *list*, a file, or a
folder of files.

# COMMANDS

*run* [_SCENARIO_...]
	Run scenarios, or else all of them, and give each a verdict.

*verify* _SCENARIO_
	Show that a scenario fails before a patch and is clean after it, that its
	steps end as before when nothing races them, and that no other place in the
	raced step brings the bug back.

*reproduce* _REPORT_
	Write a scenario that draws the report in a mail or a log. Exits with 0 if
	it did, 1 if not, and 4 if the report is out of reach.

*review* *--patch* _FILE_...
	Look for what a patch or a series breaks. Exits with 1 for a finding that
	the unpatched kernel does not give, 0 for none, and 4 if no changed
	function was reached.

*explore* _SCENARIO_
	Disturb the scenario at every place that it passes, to find a bug. Each
	finding is written under *--out* as a scenario.

*coverage* [_SCENARIO_...]
	Show how many functions of each RDMA module the workloads reach.

*triage* [_REPORT_]
	Say, with no guest, what there is for each report in a mailbox or a log.

*points* [_FUNCTION_]
	List the device points, or the functions under _FUNCTION_.

*merge* _RESULTS_...
	Join the results of a run's shards, or give one run's in another format.

*check* [_SCENARIO_...]
	Check scenarios for errors, with no guest.

*list* [_SCENARIO_...]
	List scenarios, each with its area, fix, flavor and title.

*shell* [*--* _COMMAND_...]
	Open a shell, or run a command, in a guest that has the modules loaded,
	a device, and the host's files read-only.

*doctor*
	Say what this machine lacks, what for, and how to install it. Exits with
	0 if scenarios can run, and otherwise with 3.

*cache* [*list*|*prune*|*clear*|*update*]
	*list* shows each entry's kind, size and age. *prune* removes all saved
	guests, and whatever has not been used for 30 days. *clear* removes
	everything. Neither touches an entry that is in use. After *update*, the
	next run takes the current versions of Debian's kernels.

# OPTIONS

*--help*, *-h*
	After a command, list the options that it takes.

## The kernel and the guest

*--kernel* _KERNEL_
	*debian-6.12* (the default), *debian-6.1*, *debian-13*, *newest* (the latest source
	in Debian's archive), a source tree, or a finished build. A tree is
	built in the cache, and never written to.

*--flavor* *stock*|*kasan*|*kmsan*|*auto*
	Choose the sanitizer. A small kernel is compiled for *kasan* and *kmsan*.
	*auto* takes, for each scenario, one that can show its bug. It is the
	default for *verify* and with *--bisect*.

*--config* _FILE_
	Build the kernel with this config.

*--patch* _FILE_
	Apply a patch, a mailbox or a folder of patches. May be repeated.

*--revert* _FILE_
	For *verify*: the fix to take out of the kernel. It may also be a commit,
	if the kernel is a git tree.

*--unfix*
	First apply _NAME.unfix.patch_ from beside the scenario, which puts its
	bug back.

*--stock-rxe*
	Use the kernel's own rxe and siw, which have no device points.

*--module* _NAME_
	For *shell* and *points*: build this module if the kernel lacks it. May be
	repeated.

*--cpus* _N_
	CPUs in the guest. The default is 2.

*--append* _TEXT_
	Add to the kernel's command line.

*--tcg* *single*|*multi*
	Without KVM, whether the guest's CPUs take turns on one host thread or
	have one each. The default is *multi* for *shell*, and otherwise *single*.
	With *multi*, QEMU before 8.1 can crash a guest that patches its own code.

*--cold*
	Boot each guest, rather than restore a saved one.

*--timeout* _SECONDS_
	How long a step may take to settle. The default is 30.

*--here*
	Start no guest, and use the running kernel. This needs root and
	_rxerace.ko_, and may crash that kernel.

## What to run

*--area* _NAME_
	Take only the scenarios of this area. May be repeated.

*--functions* _MODULE_
	For *coverage*: list this module's functions too, each with the workloads
	that reach it. May be repeated.

*--repeat* _N_
	Run each scenario _N_ times.

*--jobs* _N_, *-j* _N_
	Run _N_ guests at once.

*--shard* _I_/_N_
	Do only part _I_ of _N_, counting from 1.

*--against* _KIND_
	For *explore*: disturb with *removal*, which is the default, other
	*steps*, forced *errors*, or *all*.

*--aim* _FUNCTION_...
	For *explore*: try the places in and under these functions first.

*--first*
	For *explore* and *review*: stop at the first finding.

*--with* _STEP_
	For *explore*: race this step, not a removal.

*--budget* _SECONDS_
	Try no more places after this long. For *reproduce* and *review*, the
	default is 300.

*--repro* _FILE_
	For *reproduce*: sweep the reporter's C source or program too. It runs only
	in the guest.

## Results

*--expect-bug*
	Exit with 0 only if every run reproduces the bug.

*--known* _FILE_
	Open bugs, which do not fail the run. Each line has a scenario's name and
	a report's title, and either may use \*.

*--bisect*
	Exit as *git bisect run* expects: 0 good, 1 bad, and 125 for a commit
	that does not build or proves nothing.

*--complete*
	With *merge*, refuse a lone shard of a run that had several.

*--format* _FORMAT_
	*text* or *json*. *run*, *merge* and *review* also take *ktap*, *junit*,
	*kcidb* and *lava*. *reproduce*, *verify* and *review* take *mail*, which
	writes a reply for *git send-email*. *coverage* takes *atlas*.

*--report* _FILE_
	The mail that *--format mail* answers.

*--out* _DIR_
	Also write the results into this folder. For *run* these are
	_results.json_, _results.ktap_, _results.xml_, and each scenario's
	transcript and console log.

# VERDICTS

*clean*
	Every step ended as written, the kernel reported nothing, its detectors
	stayed on, and no task, device or module reference was left behind.

*reproduced*
	The kernel gave the report, hang or leak that the scenario names.

*unexpected*
	The kernel gave another report or leak, or a step ended otherwise.

*hung*
	A task or the guest was still stuck after everything was released.

*missed*
	A point was not reached, so the run proves nothing.

*skipped*
	The kernel lacks something that the scenario needs.

*error*
	rxerace itself failed.

# EXIT STATUS

*0*
	All clean or known. For *verify*, the fix is proven.

*1*
	The kernel misbehaved. For *verify*, the fix is not proven.

*2*
	Wrong usage, or a bad input file.

*3*
	A verdict of *missed* or *error*, and none that gives 1. For *verify*,
	rxerace failed and there is no conclusion.

*4*
	Everything was skipped.

# ENVIRONMENT

*XDG_CACHE_HOME*
	The cache is _rxerace_ under this, or else _~/.cache/rxerace_.

*RXERACE_MIRROR*, *RXERACE_SECURITY_MIRROR*
	Debian's archives, in place of those that the host's apt uses.

*RXERACE_ARCHIVE_MIRROR*
	The archive of releases whose support has ended.

*RXERACE_KEYRING*
	The keyring with which Debian's signatures are checked.

*RXERACE_QEMU*
	The program to run in place of *qemu-system-x86_64*.

*RXERACE_NO_KVM*
	If set, guests are emulated.

*RXERACE_SCENARIOS*
	A folder to use in place of the scenarios that ship.

*RXERACE_KERNEL_CONFIG*
	For *--here*, the running kernel's config.

*RXERACE_OS_RELEASE*
	For *doctor*, a file to read in place of _/etc/os-release_.

# EXAMPLES

Reproduce a warning on Debian's kernel:

	rxerace run resolve-addr-removal

Prove a fix on your own tree:

	rxerace verify resolve-addr-removal --kernel linux --patch fix.patch

# SEE ALSO

*rxerace-race*(5), *git-bisect*(1), and the pages in _share/doc/rxerace_ under
the installation's prefix.

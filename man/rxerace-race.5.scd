rxerace-race(5)

; SPDX-License-Identifier: GPL-2.0

# NAME

rxerace-race - the scenario files of rxerace

# DESCRIPTION

_NAME.race_ holds declarations and steps, one to a line. The order of the steps
is the schedule: each starts when the one before it has returned, parked or
blocked. *#* starts a comment. This page is a summary; *SEE ALSO* says where the
rest is.

```
title   The device goes away between bind and address query
bug     WARNING in rdma_resolve_addr
device  r0 192.0.2.1/24
point   bound rdma_restrack_add under rdma_resolve_addr

app:    create id tcp
app:    resolve id 192.0.2.1 192.0.2.2  -> parked at bound
admin:  remove r0                       -> blocked
app:    resume                          -> EINVAL | ok
admin:  wait                            -> ok
```

# DECLARATIONS

*stack* _FUNCTION_...
	The RDMA functions of its report's stack, by which *triage* and *reproduce*
	choose the scenario.

*title* _TEXT_
	What *rxerace list* shows.

*area* _NAME_
	The part of the stack that it tests, for *--area*.

*fix* _COMMIT_ ("_SUBJECT_")
	The commit that fixed its bug.

*bug* [_FLAVOR_:] _TITLE_
	The kernel report that counts as reproducing. It may be repeated, and may
	use \*. A title that only KASAN, KMSAN, lockdep or kmemleak can give
	implies the flavor that has that detector.

	It can also name a leak, and each run is then audited: *memory leak in*
	_FUNCTION_ (this needs kmemleak, which the kasan flavor has), *leak of
	module* _NAME_, *leak of device* _NAME_, *leak of netdev* _NAME_ or *leak
	of a CM id*.

*boot* _ARGUMENT_...
	Options for the kernel's command line. It may be repeated, up to 1024
	bytes in all. Quote a value that has spaces. Options that the guest
	depends on, such as *init*, are refused. With *--here*, the scenario is
	skipped unless _/proc/cmdline_ has them.

*device* _NAME_ _ADDRESS_/_PREFIX_ [*type=rxe*|*type=siw*]
	An RDMA device that exists from the start.

*point* _NAME_ [*return*] _FUNCTION_ [_CLAUSE_...]
	A place to stop a task. *under* _FUNCTION_, *from* _FUNCTION_, *on*
	_DEVICE_ and *hit* _N_ narrow it. *fail* _ERRNO_ and *remove* _DEVICE_
	act there. *rxerace points* lists the places. A point that no step uses
	makes the run *missed*.

*actor* _NAME_ [*process* _NAME_] [*32-bit*]
	Only for an actor that is not a plain thread of the shared process.

*needs* _MODULE_ | _CONFIG_OPTION_ | _FLAVOR_ | *cpus* _N_
	Without it, the scenario is skipped.

*file* _PATH_...
	Programs or files to copy into the guest. A program brings its libraries,
	and a script its interpreter.

*order free*
	Tasks that wake together run at once. Otherwise they run one at a time, in
	the order in which they were woken, which the steps *first* and *last*
	change.

*patience* _SECONDS_
	How long *wait*, *await* and the clean-up allow for timers. It also bounds
	the wait, after the clean-up, for timers and delayed work that the tested
	modules armed, and for stuck tasks. The default is 3.

# STEPS

_ACTOR_: _OPERATION_ [_ARGUMENT_...] [-> _OUTCOME_ [| _OUTCOME_]...]

An outcome is *ok*, *blocked*, an errno name, *parked at* _POINT_, or _NAME_
*parked at* _POINT_, which catches another task and gives it that name. A step
with no arrow may end in any way. The operation *resume* releases a parked
actor, *wait* collects a blocked one, and *idle* _SECONDS_ lets time pass.

After the steps, everything is released, closed and removed. Any task that is
still stuck then makes the run *hung*, whether or not it is an actor.

# WARNINGS

A valid scenario draws a warning on standard error where it checks less than it
seems to. *rxerace check* still exits with 0. The causes are:

- a point that no step uses;
- a false or missing arrow, as in *run false => ok*, or one that a *#* inside a
  word hides;
- a shell's operator in a *run* step, which has no shell;
- a *resume* of an actor that no earlier step parks;
- a *release*, with no arrow, of a workqueue that no earlier step holds.

A quoted word is always an argument, and draws no warning.

# FILES

_NAME.unfix.patch_
	Beside the scenario: puts its bug back, for *--unfix*.

_NAME.fix.patch_
	Beside the scenario: mends a bug that is still open.

# SEE ALSO

*rxerace*(1). *rxerace check* _FILE_ finds mistakes without a guest.

Under the installation's prefix, _share/doc/rxerace_ has the whole language and
its operations, and _share/rxerace/tests/races_ has scenarios to start from.

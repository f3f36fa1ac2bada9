# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# play CASE COMMAND ARGUMENT...: both the release and today's program are given
# these, with --format json. The folders under results/ are kept.

race=scenarios/resolve-addr-removal
sharded=(scenarios/{window-gone,needs-module,never-reached}.race)

play clean run scenarios/window-gone.race --repeat 2 --out results/clean
play reproduced run $race.race --out results/reproduced
play missed run scenarios/never-reached.race --out results/missed
play unexpected run scenarios/wrong-errno.race --out results/unexpected
play skipped run scenarios/needs-module.race --out results/skipped
play known run $race.race scenarios/window-gone.race --known known-bugs.txt --out results/known
play shard-1 run "${sharded[@]}" --shard 1/2 --out results/shard-1
play shard-2 run "${sharded[@]}" --shard 2/2 --out results/shard-2
play verify verify $race.race --patch $race.fix.patch --repeat 2 --out results/verify
# A quarter of the sweep is enough. This one has several of the window's places.
play explore explore scenarios/resolve.race --shard 2/4 --repeat 2 --out results/explore

play expect-bug run $race.race --expect-bug
play stuck run scenarios/stuck.race
play language run scenarios/language -j 2
play rds run scenarios/rds.race
play unused-point run scenarios/unused-point.race
play match triage results/reproduced/resolve-addr-removal/console.log
play draft triage report.txt
play list list
play points points rdma_listen

#!/bin/sh
# Repeats this run from the copies here. It takes more options.
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd) || exit 2
exec "${RXERACE:-rxerace}" run \
	--kernel 'debian-6.12' \
	--cpus 2 \
	--timeout 30 \
	--repeat 1 \
	"$here"/'wrong-errno.race' \
	"$@"

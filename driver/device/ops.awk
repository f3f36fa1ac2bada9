# SPDX-License-Identifier: GPL-2.0
#
# Usage: awk -f ops.awk PROVIDER_SOURCES... ib_verbs.h
#
# Prints a line for each member of struct ib_device_ops that the provider sets:
#	OP(type, name, device, (parameters), (arguments), on_failure)
# or VOID_OP(name, device, (parameters), (arguments)). The prototypes change in
# most releases, so they are read from the target's header.

function trim(text)
{
	sub(/^ +/, "", text)
	sub(/ +$/, "", text)
	return text
}

function without_comments(text,    start, rest)
{
	while ((start = index(text, "/*"))) {
		rest = substr(text, start)
		text = substr(text, 1, start - 1) substr(rest, index(rest, "*/") + 2)
	}
	return text
}

function type_of(parameter)
{
	parameter = trim(parameter)
	if (parameter ~ /[ *]/ && parameter !~ /^(enum|struct|union|unsigned) [a-z0-9_]+$/)
		sub(/[A-Za-z_0-9]+$/, "", parameter)
	return parameter
}

# If the core passes an object that has been freed, KASAN must find the
# provider's access to it, and not ours.
function device_of(type)
{
	if (type ~ /struct ib_device \*/)
		return "a1"
	if (type ~ /struct rdma_user_mmap_entry \*/)
		return "a1->ucontext->device"
	return "READ_ONCE_NOCHECK(a1->device)"
}

# A post that fails must name the first work request that it did not take.
function on_failure(last_parameter)
{
	return last_parameter ~ /_wr \*\*/ ? "*a3 = a2" : "(void)0"
}

function emit(member,    type, name, list, count, i, parameters, arguments)
{
	if (!match(member, /\(\*[a-z0-9_]+\)/))
		return
	name = substr(member, RSTART + 2, RLENGTH - 3)
	if (!(name in implemented))
		return
	type = trim(substr(member, 1, RSTART - 1))
	member = trim(substr(member, RSTART + RLENGTH))
	count = split(substr(member, 2, length(member) - 2), list, ",")
	for (i = 1; i <= count; i++) {
		parameters = parameters (i > 1 ? ", " : "") type_of(list[i]) " a" i
		arguments = arguments (i > 1 ? ", " : "") "a" i
	}
	printf "%s%s, %s, (%s), (%s)%s)\n", type == "void" ? "VOID_OP(" : "OP(" type ", ",
	       name, device_of(list[1]), parameters, arguments,
	       type == "void" ? "" : ", " on_failure(list[count])
	emitted++
}

/^};/ { in_table = in_struct = 0 }
in_table && match($0, /\.[a-z0-9_]+/) { implemented[substr($0, RSTART + 1, RLENGTH - 1)] }
in_struct { members = members " " $0 }
/struct ib_device_ops [a-z_]+ = \{/ { in_table = 1 }
/^struct ib_device_ops \{/ { in_struct = 1 }

END {
	gsub(/[ \t]+/, " ", members)
	total = split(without_comments(members), member_list, ";")
	for (n = 1; n <= total; n++)
		emit(member_list[n])
	if (!emitted) {
		print "ops.awk: found no operation of the provider's" > "/dev/stderr"
		exit 1
	}
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Every word comes from the program's own --help and list.

_rxerace_offer() {
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$current")
}

_rxerace_offer_files() {
	compopt -o filenames 2>/dev/null
	_rxerace_offer "$@"
}

# $1 is the value's name in the help, and $2 is what the help says of it.
_rxerace_value() {
	local choices=${2// or a path/}

	choices=${choices// (*)/}
	choices=${choices// or / }
	case $1 in
	FILE) _rxerace_offer_files -f ;;
	DIR) _rxerace_offer_files -d ;;
	KERNEL) _rxerace_offer_files -d -W "${choices//,/ }" ;;
	FLAVOR | FORMAT | KIND | THREADS) _rxerace_offer -W "${choices//[,|]/ }" ;;
	esac
}

# $1 is the usage line.
_rxerace_argument() {
	local words=${1##*[}

	case $1 in
	*SCENARIO*)
		_rxerace_offer -W "$("$program" list 2>/dev/null | cut -d' ' -f1)"
		_rxerace_offer_files -o plusdirs -f -X '!*.race'
		;;
	*'|'*) _rxerace_offer -W "${words//[]|]/ }" ;;
	*REPORT* | *RESULTS* | *COMMAND*) _rxerace_offer_files -f ;;
	esac
}

_rxerace() {
	local program=${1/#\~\//$HOME/} current=$2 previous=$3 help value

	COMPREPLY=()
	if ((COMP_CWORD == 1)); then
		_rxerace_offer -W "--help --version $("$program" --help 2>/dev/null |
			awk '/^  [a-z]/ { print $1 }')"
		return
	fi
	help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null) || return
	# Bash splits --option=value into three words.
	[[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
	[[ $previous == -j ]] && previous=--jobs
	value=$'\n'"  $previous "
	if [[ $help =~ "$value"([A-Z/]+)\ +([^$'\n']*) ]]; then
		_rxerace_value "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}"
	elif [[ $current == -* ]]; then
		_rxerace_offer -W "$(awk '/^  --/ { print $1 }' <<<"$help")"
	else
		_rxerace_argument "${help%%$'\n'*}"
	fi
}

complete -F _rxerace rxerace

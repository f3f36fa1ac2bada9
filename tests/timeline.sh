#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The HTML pages of --out, as headless Chromium builds them.

# shellcheck source=tests/lib.sh
. "$(dirname "$0")/lib.sh"

SITE=$TMP/site

# load PAGE: leaves the browser's DOM in $TMP/dom.
load() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run
		--disable-background-networking --disable-component-update
		--disable-sync --user-data-dir="$(mktemp -d -p "$TMP")")

	[ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
	timeout 120 "${CHROMIUM:-chromium}" "${flags[@]}" --dump-dom \
		"file://$SITE/$1" >"$TMP/dom" 2>"$TMP/browser.log"
	grep -q '</html>' "$TMP/dom"
}

query() {
	/usr/bin/python3 "$TOP/tests/data/readers.py" dom "$TMP/dom" "$1"
}

# has XPATH VALUE: several matches are joined by '|'.
has() {
	diff <(echo "$2") <(query "$1")
}

# The labels of the cards in the table's Nth lane.
cards() {
	echo "//table[@id='order']//td[$1 + 1]/div[not(contains(@class, 'event'))]/code/text()"
}

is_inert() {
	has 'count(//script | //img | //link | //iframe | //*[@src or @onerror])' 0.0
	has "count(//style[contains(., 'url(') or contains(., '@import')])" 0.0
}

the_race_is_drawn() {
	load resolve/timeline.html
	is_inert
	has "//p[@id='verdict']/text()" "reproduced: WARNING in rdma_resolve_addr"
	has "//div[@class='lane']/b/text()" "(setup)|app|admin"
	has "//div[b='app']//a/@class" "step|step|step|park|report"
	has "//div[b='admin']//a/@class" "step|step|block|removal"
	has "count(//a[not(substring(@href, 2) = //@id)])" 0.0
	has "$(cards 2)" "create id tcp|resolve id 192.0.2.1 192.0.2.2|parked at bound|resume|WARNING in rdma_resolve_addr"
	has "$(cards 3)" "remove r0|removing r0|blocked in cma_remove_one|wait"
	has "//tr[.//code='remove r0']/td[3]/@class" park
	has "//tr[.//div[@class='box report']]/td[4]/@class" block
	has "//div[@class='box report']/small/text()" "during line 9"
	has "normalize-space(//div[@class='box block']/details[not(@open)]/pre)" \
		"cma_remove_one disable_device"
}

a_worker_has_one_lane() {
	load open/timeline.html
	has "//div[@class='lane']/b/text()" "app|worker|admin"
	has "$(cards 2)" "parked at bound|resume|WARNING in rdma_resolve_addr"
	has "//div[@class='box report']/small/text()" "during clean-up"
}

text_stays_text() {
	load hostile/timeline.html
	is_inert
	has "//title/text()" "Subtest: <b>#1</b>"
	has "//div[@class='lane'][2]/b/text()" "<script>"
	query "//p[@id='title']/text()" |
		grep -F '<img src=x onerror="document.title=1"></pre></title>]]> &amp;'
	query "//span[@class='wrong']/text()" | grep 'the guest died'
}

the_index_links_all() {
	local link links

	load index.html
	is_inert
	has "//td[1]/a/text()" \
		"resolve|twin|twin-2|hostile|open|stuck|unreached|broken|needy"
	IFS='|' read -ra links < <(query //a/@href)
	for link in "${links[@]}"; do
		[ -f "$SITE/$link" ]
	done
}

check "the pages are written" \
	expect_status 1 "$RXERACE" merge "$TOP/tests/data/results.json" --out "$SITE"
check "lanes, parks, blocks, the removal and the report" the_race_is_drawn
check "a caught worker has one lane" a_worker_has_one_lane
check "a user's text stays text" text_stays_text
check "the index links every scenario" the_index_links_all

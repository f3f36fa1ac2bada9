# SPDX-License-Identifier: GPL-2.0
# Copy this to .github/workflows/rxerace.yml in a kernel tree, and set the
# repository variable RXERACE_GIT to where rxerace can be cloned from.
name: rxerace

on: [push, pull_request]

permissions:
  contents: read

env:
  RXERACE_GIT: ${{ vars.RXERACE_GIT }}
  DEBIAN_FRONTEND: noninteractive

jobs:
  shard:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --device /dev/kvm
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - name: Get rxerace
        run: |
          apt-get update
          apt-get install -y git
          git clone --depth 1 "$RXERACE_GIT" /opt/rxerace
          xargs -a /opt/rxerace/ci/debian-packages apt-get install -y --no-install-recommends
      - uses: actions/checkout@v4
      - name: Run the scenarios
        run: /opt/rxerace/ci/run-shard.sh
        env:
          RXERACE_SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          RXERACE_KNOWN: .rxerace-known
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: rxerace-shard-${{ matrix.shard }}
          path: rxerace-results

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Get rxerace
        run: |
          apt-get update
          apt-get install -y git
          git clone --depth 1 "$RXERACE_GIT" /opt/rxerace
          xargs -a /opt/rxerace/ci/debian-packages apt-get install -y --no-install-recommends
          make -C /opt/rxerace -j"$(nproc)"
      - uses: actions/download-artifact@v4
        with:
          pattern: rxerace-shard-*
          path: shards
      - name: Merge the results
        run: /opt/rxerace/build/rxerace merge --out rxerace-results shards/*/results.json
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: rxerace-results
          path: rxerace-results

  review:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --device /dev/kvm
    steps:
      - name: Get rxerace
        run: |
          apt-get update
          apt-get install -y git
          git clone --depth 1 "$RXERACE_GIT" /opt/rxerace
          xargs -a /opt/rxerace/ci/debian-packages apt-get install -y --no-install-recommends
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          filter: blob:none
      - name: Review the pushed range
        run: /opt/rxerace/ci/review-range.sh "$BASE"
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: rxerace-review
          path: rxerace-review

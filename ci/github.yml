# SPDX-License-Identifier: GPL-2.0
# Copy this to .github/workflows/rxerace.yml in a kernel tree, add it with
# "git add -f", and set the repository variable RXERACE_GIT to where rxerace can
# be cloned from.
name: rxerace

on: [push, pull_request]

permissions:
  contents: read

env:
  RXERACE_GIT: ${{ vars.RXERACE_GIT }}
  DEBIAN_FRONTEND: noninteractive

jobs:
  # One job, because building the kernels takes longer than the scenarios.
  run:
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
      - name: Run the scenarios
        run: /opt/rxerace/ci/run-shard.sh . 1/1 .rxerace-known rxerace-results --flavor auto -j "$(nproc)"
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

# SPDX-License-Identifier: GPL-2.0
# Add this to a kernel tree's .gitlab-ci.yml, add that with "git add -f", and
# set the CI/CD variable RXERACE_GIT to where rxerace can be cloned from.
rxerace:
  image: debian:12
  variables:
    DEBIAN_FRONTEND: noninteractive
  before_script:
    - apt-get update
    - apt-get install -y git
    - git clone --depth 1 "$RXERACE_GIT" /opt/rxerace
    - xargs -a /opt/rxerace/ci/debian-packages apt-get install -y --no-install-recommends
  script:
    - /opt/rxerace/ci/run-shard.sh . "${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}" .rxerace-known rxerace-results --flavor auto -j "$(nproc)"
  artifacts:
    when: always
    paths:
      - rxerace-results
    reports:
      junit: rxerace-results/results.xml

rxerace-review:
  extends: rxerace
  variables:
    GIT_DEPTH: 200
  script:
    - /opt/rxerace/ci/review-range.sh "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-$CI_COMMIT_BEFORE_SHA}"
  artifacts:
    paths:
      - rxerace-review
    reports:
      junit: rxerace-review/results.xml

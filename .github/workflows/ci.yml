name: CI
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE" && .ci/run
      - run: build/clrun --device cpu --validate --report summary.md && cat summary.md >> "$GITHUB_STEP_SUMMARY"

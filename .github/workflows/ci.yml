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
  ports:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      options: --privileged # qemu and rusticl are run in namespaces of their own.
    strategy:
      fail-fast: false
      matrix:
        port: [arm64, windows, macos, rusticl]
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates
      - uses: actions/checkout@v4
      - run: .ci/ports ${{ matrix.port }}
      - if: matrix.port == 'windows'
        uses: actions/upload-artifact@v4
        with:
          name: clrun-windows
          path: build-windows/clrun-*.zip

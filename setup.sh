#!/usr/bin/env bash
# ./setup.sh        installs what is missing, builds build/clrun and runs an example
# ./setup.sh test   also installs what the tests need, and runs them; further words go to CMake
# ./setup.sh wheel  builds a wheel for machines that have only Python, in build-wheel/ or in a folder that follows
# ./setup.sh worker installs only what --host needs on the far side, in ~/.local
# ./setup.sh tools  installs the linters, and Clang's sanitizers
# ./setup.sh packages NAME...  installs those that are missing
# Packages are for Debian 12 and Ubuntu 24.04.
set -euo pipefail
cd "$(dirname "$0")"

for_worker=(g++ cmake ninja-build pkgconf ocl-icd-opencl-dev opencl-clhpp-headers libcli11-dev nlohmann-json3-dev libfmt-dev
  libpng-dev libuv1-dev libminizip-dev libxxhash-dev libopenblas0)
for_building=("${for_worker[@]}" clang libclang-dev pocl-opencl-icd libglfw3-dev)
for_testing=(catch2 oclgrind libopenmpi-dev openmpi-bin python3-pytest python3-pytest-xdist python3-venv python3-numpy python3-jsonschema python3-pil xvfb
  xdotool libgl1-mesa-dri python3-pyopencl ffmpeg git dpkg-dev file procps strace openssh-client libnss-wrapper libwrap0)
# Ubuntu has browsers only as snaps. The tests of the HTML report use one if it is there.
if grep -qx ID=debian /etc/os-release; then for_testing+=(chromium-headless-shell); fi
for_linting=(clang-format clang-tidy libclang-rt-dev libomp-dev shellcheck flake8 mypy)

install() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}

case ${1:-run} in
  run)
    install "${for_building[@]}"
    cmake --preset default
    cmake --build build --parallel "$(nproc)" --target clrun_manual
    build/clrun jobs/square.json
    ;;
  test)
    install "${for_building[@]}" "${for_testing[@]}"
    cmake --preset default -DCLRUN_TESTS=ON -DCLRUN_WERROR=ON -DPython3_EXECUTABLE=/usr/bin/python3 "${@:2}"
    cmake --build build --parallel "$(nproc)"
    ctest --preset default --parallel "$(nproc)"
    ;;
  wheel)
    install "${for_building[@]}" python3-venv
    scratch=$(mktemp -d)
    trap 'rm -r "$scratch"' EXIT
    /usr/bin/python3 -m venv "$scratch/tools"
    PATH=$scratch/tools/bin:$PATH
    pip install --quiet auditwheel patchelf
    pip wheel --no-deps --wheel-dir "$scratch" .
    auditwheel repair --wheel-dir "${2:-build-wheel}" "$scratch"/clrun-*.whl
    ;;
  worker)
    install "${for_worker[@]}"
    cmake --preset default -B build-worker -DCLRUN_READER=OFF -DCLRUN_VIEWER=OFF -DCLRUN_MPI=OFF
    cmake --build build-worker --parallel "$(nproc)"
    cmake --install build-worker --prefix ~/.local
    ~/.local/bin/clrun --list-devices
    ;;
  packages) install "${@:2}" ;;
  tools) install "${for_linting[@]}" ;;
  *)
    echo "usage: ./setup.sh [test | wheel [FOLDER] | worker | tools | packages NAME...]" >&2
    exit 2
    ;;
esac

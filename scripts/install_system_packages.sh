#!/usr/bin/env bash
# Usage: install_system_packages.sh build|test|fuzz|aarch64|elsewhere
# Installs the Debian packages that are missing. `build` covers every feature of a plain `cmake -S . -B B`.
set -euo pipefail

build=(g++ make cmake ninja-build ccache pkg-config python3-venv python3-dev
  libhwy-dev libprotozero-dev libflatbuffers-dev flatbuffers-compiler libsimpleini-dev opencl-c-headers libssl3
  libcli11-dev libfmt-dev nlohmann-json3-dev libjpeg-dev libpng-dev libexif-dev
  libicu-dev libsentencepiece-dev libsndfile1-dev libkissfft-dev libcsv-dev libpugixml-dev zlib1g-dev)
test=(libgtest-dev libgmock-dev qemu-user clang-format clang-tidy doxygen man-db git libclang-rt-dev pocl-opencl-icd oclgrind)
fuzz=(clang llvm)
aarch64=(g++-aarch64-linux-gnu qemu-user googletest)
elsewhere=(clang g++-mingw-w64-x86-64-posix wine wine64 dpkg-dev file debootstrap)

case ${1:-} in
  build) wanted=("${build[@]}") ;;
  test) wanted=("${build[@]}" "${test[@]}") ;;
  fuzz) wanted=("${build[@]}" "${test[@]}" "${fuzz[@]}") ;;
  aarch64) wanted=("${build[@]}" "${aarch64[@]}") ;;
  elsewhere) wanted=("${build[@]}" "${test[@]}" "${elsewhere[@]}") ;;
  *) echo "usage: $0 build|test|fuzz|aarch64|elsewhere" >&2 && exit 2 ;;
esac

if ! command -v apt-get >/dev/null; then
  echo "This system has no apt. Make sure that it has its equivalents of these Debian packages: ${wanted[*]}"
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null || true)
  grep -qx installed <<<"$status" || missing+=("$package")
done
((${#missing[@]})) || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${missing[@]}"

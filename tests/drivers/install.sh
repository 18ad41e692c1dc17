#!/usr/bin/env bash
# Puts Intel's CPU runtime, PoCL 7 and Mesa's rusticl in build/drivers. The system's list of drivers stays as it is.
set -euo pipefail
# shellcheck source=tests/drivers/private_packages.sh
source "$(dirname "$0")/private_packages.sh"

mesa_from_debian_13() {
  from_debian "$1" trixie mesa-opencl-icd ocl-icd-libopencl1
  rm "$1/etc/OpenCL/vendors/mesa.icd"
  # libclc's folder is compiled in. A name of the same length leads to the one that with_driver.sh opens.
  sed -i --follow-symlinks 's|/usr/lib/clc/|/dev/fd/9/.//|g' "$1/usr/lib/x86_64-linux-gnu/libRusticlOpenCL.so.1"
  # It looks for OpenCL C's headers in ../lib/clang from libclang-cpp's folder, and then in the system's LLVM.
  ln -s . "$1/usr/lib/lib"
}

install drivers/intel from_conda_forge intel-opencl-rt=2026.2
install drivers/pocl from_conda_forge pocl-cpu=7.1
install drivers/rusticl mesa_from_debian_13

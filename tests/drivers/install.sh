#!/usr/bin/env bash
# Puts Intel's CPU runtime, PoCL 7 and Mesa's rusticl in build/drivers. The system's list of drivers stays as it is.
set -euo pipefail
drivers=$(cd "$(dirname "$0")/../.." && pwd)/build/drivers

fail() {
  echo "$*" >&2
  exit 1
}

# from_conda_forge FOLDER PACKAGE
from_conda_forge() {
  local installer
  installer=$(command -v micromamba || command -v mamba || command -v conda) ||
    fail "$2 comes from conda-forge, which needs micromamba, mamba or conda."
  "$installer" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "$2" >/dev/null
}

# Unpacks Debian 13's Mesa with all that it needs, from the mirror that the system uses.
from_debian_13() {
  local apt=$1/apt mirror package
  # shellcheck disable=SC2016  # apt expands it.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -E '/debian/?$' | sed -n 1p) ||
    fail "rusticl comes from Debian 13, and apt's sources name no Debian mirror."
  mkdir -p "$apt"/{lists/partial,archives/partial,none}
  touch "$apt/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$apt/sources.list"
  local private=(-qq -o "Dir::State=$apt" -o "Dir::State::status=$apt/status" -o "Dir::Cache=$apt"
    -o "Dir::Etc::SourceList=$apt/sources.list" -o "Dir::Etc::SourceParts=$apt/none" -o "APT::Sandbox::User=$(id -un)")
  apt-get "${private[@]}" update
  apt-get "${private[@]}" install --download-only --no-install-recommends mesa-opencl-icd ocl-icd-libopencl1
  for package in "$apt"/archives/*.deb; do dpkg -x "$package" "$1"; done
  rm -r "$apt" "$1/etc/OpenCL/vendors/mesa.icd"
  # libclc's folder is compiled in. A name of the same length leads to the one that with_driver.sh opens.
  sed -i --follow-symlinks 's|/usr/lib/clc/|/dev/fd/9/.//|g' "$1/usr/lib/x86_64-linux-gnu/libRusticlOpenCL.so.1"
  # It looks for OpenCL C's headers in ../lib/clang from libclang-cpp's folder, and then in the system's LLVM.
  ln -s . "$1/usr/lib/lib"
}

# install NAME HOW [PACKAGE]. What an interrupted run left is thrown away.
install() {
  local prefix=$drivers/$1
  [[ -f $prefix/installed ]] && return
  echo "Installing into build/drivers: $1"
  rm -rf "$prefix"
  "$2" "$prefix" "${@:3}"
  touch "$prefix/installed"
}

[[ $(uname -sm) == "Linux x86_64" ]] || fail "These drivers are for Linux on x86-64."
mkdir -p "$drivers"
install intel from_conda_forge intel-opencl-rt=2026.2
install pocl from_conda_forge pocl-cpu=7.1
install rusticl from_debian_13

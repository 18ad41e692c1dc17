#!/usr/bin/env bash
# check_toolkit.sh CUDA_USER THE_TOOLKITS_LIBCUDA COMPILER [FLAGS...]
set -euo pipefail
user=$1 driver=$2
shift 2
here=$(dirname "$0")
# shellcheck source=tests/support/expect.sh
source "$here/../support/expect.sh"

compile=("$@" -std=c++20 -fsyntax-only -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror "$here/beside_toolkit.cpp")
"${compile[@]}" -include cuda.h -include cuda_runtime.h
# In this order CUDA's macros reach none of gblas's bodies, so those are left out.
"${compile[@]}" -DGBLAS_COMPILED

# gblas looks up every function before it calls cuInit, which is to find no device.
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
ln -s "$driver" "$work/libcuda.so.1"
expect '*unsupported: the CUDA driver offers no device: cuInit failed: *' \
  LD_LIBRARY_PATH="$work${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" CUDA_VISIBLE_DEVICES= "$user" make_queue 0

((failures == 0))

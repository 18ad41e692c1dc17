#!/usr/bin/env bash
# Compiles one file of ptx_variants with clang, retargets it as backend/opencl/retarget.hpp does, and assembles it.
set -euo pipefail
source=$1
ptx=${source%.cl}.ptx
architecture=${source%.cl}
architecture=${architecture##*.}
mapfile -t macros < <(head -n 1 "$source" | grep -o -- '-D[^ ]*')

# The library's -w would hide a macro that two fragments define, and a pointer of the wrong type.
clang-19 -x cl -cl-std=CL1.2 -O3 -Wno-everything -Werror={macro-redefined,incompatible-pointer-types,int-conversion} \
  -target nvptx64-nvidia-nvcl -march="$architecture" "${macros[@]}" \
  -Xclang -target-feature -Xclang +ptx84 -Xclang -mlink-builtin-bitcode -Xclang /usr/lib/clc/nvptx64--nvidiacl.bc \
  -S "$source" -o "$ptx"
# Only this target takes the large local arrays that the driver allows on Hopper.
architecture=${architecture/sm_90/sm_90a}
limits=()
if grep -q '//@ ' "$ptx"; then
  sed -i 's#//@ ##; s/^\.target sm_90/&a/' "$ptx"
  # Unlike the driver, clang leaves the group's size out of the PTX.
  limits=(--maxrregcount=168)
fi
ptxas -arch="$architecture" "${limits[@]}" "$ptx" -o "${ptx%.ptx}.cubin"

#!/usr/bin/env bash
# Checks the rules of docs/architecture.md on what may include and name what.
set -euo pipefail
cd "$(dirname "$0")/../../include/gblas"
status=0

# forbid RULE: fails if there are lines on the input.
forbid() {
  local faults
  faults=$(cat)
  if [[ -n $faults ]]; then
    printf '%s:\n%s\n' "$1" "$faults" >&2
    status=1
  fi
}

allowed=
for layer in core kernels backend views tuning runtime drivers routines tuner; do
  allowed+="${allowed:+|}$layer"
  forbid "A header includes from a later layer, or a public header" \
    < <(grep -rn '^#include "' "$layer" | grep -vE "\"gblas/($allowed)/")
done
forbid "The drop-ins stand on the public interface" \
  < <(grep -rnE --exclude=queue_access.hpp '^#include "gblas/[a-z]+/' compat |
    grep -vE '"gblas/(compat/|core/|backend/opencl/(api|checked).hpp)')
forbid "Only backend/opencl/api.hpp includes CLHPP" < <(grep -rn --exclude=api.hpp '^#include <CL/' .)
forbid "Above backend/, only public constructors and accessors name OpenCL" \
  < <(grep -rnE '^[^/"]*\b(cl_[a-z_]+\b|cl::|cl[A-Z]|CL_[A-Z])' views tuning runtime drivers routines tuner |
    grep -vE '^(runtime/(queue|device_choice)|tuner/command_line)\.hpp|buffer\(\) const| sparse_array\((cl_mem|const cl::Buffer&) ')
forbid "kernels/ and drivers/ have the same folders" < <(diff <(ls kernels) <(ls drivers))
forbid "include/ holds only headers" < <(find . -type f ! -name '*.hpp' ! -name '*.inc')
forbid "A public header does not guard against the macros of <windows.h>" \
  < <(grep -L hide_macros ./*.hpp; grep -L restore_macros ./*.hpp)
exit $status

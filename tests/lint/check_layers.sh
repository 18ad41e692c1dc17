#!/usr/bin/env bash
# Fails if a header includes from a layer above its own, or if anything but cl/ includes CLHPP.
set -euo pipefail
cd "$(dirname "$0")/../../include/gblas"

faults=$(
  allowed=
  for layer in core kernels cl views tuning runtime drivers routines tuner; do
    allowed+="${allowed:+|}$layer"
    # The tuner may also use the public headers, which lie in no folder.
    if [[ $layer == tuner ]]; then allowed+='|[a-z0-9]+\.hpp'; fi
    grep -rn '^#include "' "$layer" | grep -vE "\"gblas/($allowed)[/\"]" || true
  done
  # The drop-ins stand on the public interface.
  grep -rnE '^#include "gblas/(kernels|tuning|drivers)/' compat || true
  # Each public header guards against the macros of <windows.h>.
  grep -L hide_macros ./*.hpp || true
  grep -L restore_macros ./*.hpp || true
  grep -rn --exclude-dir=cl '^#include <CL/' . || true
)
if [[ -n $faults ]]; then
  printf 'These break the order of the layers:\n%s\n' "$faults" >&2
  exit 1
fi

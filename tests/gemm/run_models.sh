#!/usr/bin/env bash
# run_models.sh TESTS: runs the tests of gemm and level 3 around the model of each matrix instruction.
set -euo pipefail
export tests=$1

# run_as DEVICE LOOP
run_as() {
  local output
  if output=$(GBLAS_TEST_DEVICE=$1 GBLAS_TEST_PATH=$2 "$tests" '[gemm],[epilogue],[formats],[math],[long_sums],[special],[level3]~[.]' 2>&1); then
    echo "$2 as $1: $(grep -E '^(device|All tests passed)' <<<"$output" | paste -sd ' ')"
  else
    printf 'FAILED: %s as %s\n%s\n' "$2" "$1" "$output"
    return 1
  fi
}
export -f run_as

# Ponte Vecchio's instruction is Arc B's.
echo cdna2 mfma cdna3 mfma rdna3 wmma rdna4 wmma arc_a xmx arc_b xmx |
  xargs -n 2 -P "$(getconf _NPROCESSORS_ONLN)" bash -c 'run_as "$@"' run_as

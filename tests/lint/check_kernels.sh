#!/usr/bin/env bash
# Keeps out of the kernels the constructs of docs/development.md that a pattern can find.
set -euo pipefail
cd "$(dirname "$0")/../../include/gblas/kernels"
# Only NVIDIA's compiler sees the others.
mapfile -t portable < <(find . -name '*.hpp' ! -path '*/nvidia/*')
structs=$(sed -n 's/^} \([a-z_0-9]*\);$/\1/p; s/^GBLAS_SHARED_STRUCT(\([a-z_0-9]*\),.*/\1/p' "${portable[@]}" | sort -u | paste -sd '|')
status=0

# forbid REASON PATTERN. A comment ends the search of its line.
forbid() {
  if grep -Pzo "(?m)^((?!//).)*?(?:$2).*\n" "${portable[@]}" | tr -d '\0' | grep .; then
    echo "$1" >&2
    status=1
  fi
}

forbid "A function returns a struct." "INLINE ($structs) "
forbid "A function takes a struct by value." "INLINE [^{]*\b($structs) \w+[,)]"
forbid "A struct is copied whole." "\b($structs) \w+ = [^{]"
forbid "A function's parameter is restrict." 'INLINE [^{]*restrict'
forbid "Mesa folds this product to 0." '\* 0[;,) ]'
forbid "A group of one does not start with IS_PRESENT." 'KERNEL\(1\)[^{]*\{\n(?!.*IS_PRESENT)'
exit $status

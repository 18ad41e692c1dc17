#!/usr/bin/env bash
# run_tests.sh TESTS [all]: runs the tests tagged [drivers] on each driver, or all of them in both shapes.
# Each has a process of its own, so that a crash names it.
set -euo pipefail
here=$(dirname "$0")
tests=$1
case ${2:-} in
  "") selection=("[drivers]") shapes=("") ;;
  all) selection=() shapes=(cpu gpu) ;;
  *) echo "The only option is \"all\", not \"$2\"." >&2; exit 2 ;;
esac

# run_one DRIVER SHAPES NAME
run_one() {
  local output start=$SECONDS
  # Catch2 would take a comma or a bracket as syntax.
  # shellcheck disable=SC2001
  if output=$(GBLAS_TEST_SHAPES=$2 "$here/with_driver.sh" "$1" "$tests" -w NoTests "$(sed 's/[],[]/\\&/g' <<<"$3")" 2>&1); then
    [[ $output == *SKIPPED:* ]] && output=skipped || output=passed
    echo "$output in $((SECONDS - start)) s on $1 $2: $3"
  else
    printf 'FAILED on %s %s: %s\n%s\n' "$1" "$2" "$3" "$(head -n 60 <<<"$output")"
    return 1
  fi
}
export -f run_one
export here tests

# Catch2 2 exits with the number of tests that it listed.
mapfile -t names < <("$tests" --list-test-names-only "${selection[@]}" | sed 's/^"\(.*\)"$/\1/')
((${#names[@]} > 0)) || { echo "$tests lists no tests." >&2; exit 1; }
for driver in rusticl intel pocl; do
  for shape in "${shapes[@]}"; do
    for name in "${names[@]}"; do printf '%s\0' "$driver" "$shape" "$name"; done
  done
done | xargs -0 -n 3 -P "$(getconf _NPROCESSORS_ONLN)" bash -c 'run_one "$@"' run_one

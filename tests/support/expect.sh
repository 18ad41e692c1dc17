# shellcheck shell=bash
# For scripts that judge programs by what they print.

failures=0

# expect PATTERN COMMAND...
expect() {
  local pattern=$1 found
  shift
  found=$(env "$@" 2>&1) || found+=" (it failed)"
  # shellcheck disable=SC2053 # It is a pattern.
  [[ $found == $pattern ]] && return
  printf 'Of:       %s\nexpected: %s\nfound:    %s\n' "$*" "$pattern" "$found"
  failures=$((failures + 1))
}

#!/usr/bin/env bash
# check_diagnostics.sh SOURCE COMPILER [FLAGS]
# A comment "// Expect: PATTERN" says that the next line draws an error or a warning, which with its notes matches the
# extended regular expression. Nothing else may draw one.
set -euo pipefail
source=$1
shift

status=0
output=$(LC_ALL=C "$@" -std=c++20 -fsyntax-only -Wall -Wextra "$source" 2>&1) || status=$?

# By the line of the source. Quoted code is left out, so that a pattern matches only the compiler's own words.
said=()
line=0
while IFS= read -r words; do
  if [[ $words =~ ^(.*):([0-9]+):[0-9]+:\ (fatal\ error|error|warning): ]]; then
    line=0
    if [[ ${BASH_REMATCH[1]} == "$source" ]]; then line=${BASH_REMATCH[2]}; fi
  fi
  if [[ $words =~ :[0-9]+:[0-9]+:\  ]]; then said[line]+=$words$'\n'; fi
done <<<"$output"

faults=0
while IFS=: read -r number _ pattern; do
  line=$((number + 1))
  if ! grep -Eq -- "${pattern# }" <<<"${said[line]:-}"; then
    printf '%s:%d: expected%s, but found:\n%s\n' "$source" "$line" "$pattern" "${said[line]:-nothing}"
    faults=$((faults + 1))
  fi
  unset 'said[line]'
done < <(grep -n '^ *// Expect: ' "$source")

for words in ${said[@]+"${said[@]}"}; do
  printf 'Not expected:\n%s\n' "$words"
  faults=$((faults + 1))
done
if ((status != 0)) && [[ ! $output =~ :[0-9]+:[0-9]+:\ error: ]]; then
  printf 'The compiler failed:\n%s\n' "$output"
  exit 1
fi
((faults == 0))

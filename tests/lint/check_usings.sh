#!/usr/bin/env bash
# Finds unused using-declarations and namespace aliases. clang-tidy misses them in files that compile as one.
set -euo pipefail
cd "$(dirname "$0")/../.."
status=0
while IFS=: read -r file line declaration; do
  name=$(sed -E 's/^ *using .*::(\w+);/\1/; s/^ *namespace (\w+) =.*/\1/' <<<"$declaration")
  if (($(grep -cw -- "$name" "$file") < 2)); then
    echo "$file:$line: $name is not used" >&2
    status=1
  fi
done < <(git grep -nE '^ *(using [[:alnum:]_:]+::\w+;|namespace \w+ =)' -- 'tests/*.cpp' 'bench/*.cpp')
exit $status

#!/usr/bin/env bash
# run_tests.sh TREE: runs MinGW's build in TREE under Wine, as a user whose name fits no code page but UTF-8.
set -euo pipefail
tree=$(realpath "$1")
export POCL_CACHE_DIR=${POCL_CACHE_DIR:-$tree/../all/tests/pocl_cache}
export LC_ALL=C.UTF-8 USER='Zoë 試験' HOME=$tree/home WINEPREFIX=$tree/home/wine
export WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe,winemenubuilder.exe=d'
unset GBLAS_CACHE_DIR GBLAS_TUNING GBLAS_DEVICE XDG_CACHE_HOME XDG_CONFIG_HOME DISPLAY WAYLAND_DISPLAY
wine=/usr/lib/wine/wine64
profile=$WINEPREFIX/drive_c/users/$USER
tuner=$profile/gblas/bin/gblas-tune.exe
log=$tree/output.txt

# expect PATTERN...: the last program's output has each.
expect() {
  local pattern
  for pattern in "$@"; do
    grep -aqE -- "$pattern" "$log" || fail "the output lacks: $pattern"
  done
}

fail() {
  cat "$log"
  echo "FAILED: $1" >&2
  exit 1
}

start() { "$wine" "$@" >"$log" 2>&1 </dev/null || fail "$* exited with $?"; }

# The names of CLBlast's functions among the symbols on the input. Their parameters differ between systems.
clblast_names() { c++filt | grep -oP '^(CLBlast\w+|(clblast::StatusCode )?clblast::\w+(<[^(]*>)?(?=\())' | sort -u; }

test_exports() {
  local dll=$1 declared wanted missing
  declared=$(grep -ohP 'StatusCode (PUBLIC_API )?\K\w+(?=\()' /usr/include/clblast{,_c}.h)
  wanted=$(nm -Dj --defined-only /usr/lib/x86_64-linux-gnu/libclblast.so | clblast_names | grep -wF "$declared")
  x86_64-w64-mingw32-objdump -p "$dll" >"$tree/dll.txt"
  missing=$(comm -23 <(echo "$wanted") <(grep -oP '^\t\[ *\d+\] \K\w+$' "$tree/dll.txt" | clblast_names))
  (($(wc -l <<<"$wanted") > 400)) || fail "CLBlast's symbols were misread"
  [[ -z $missing ]] || fail "clblast.dll lacks $missing"
  echo "clblast.dll has CLBlast's $(wc -l <<<"$wanted") functions"
}

test_clblast() {
  local program=$profile/clblast_user.exe dll=$profile/gblas/lib/gblas_clblast/clblast.dll
  test_exports "$dll"
  cp "$tree/tests/windows/clblast_user.exe" "$dll" "$profile"
  GBLAS_LOG=1 start "$program"
  expect 'compiled gemm' 'result: correct'
  GBLAS_LOG=1 start "$program"
  expect 'loaded gemm' 'result: correct'
  compgen -G "$profile/AppData/Local/gblas/*.gblas-kernel" >/dev/null || fail "%LOCALAPPDATA% has no kernels"
  echo "A CLBlast program runs on it, the second time with kernels from %LOCALAPPDATA%"
}

# From a Notepad file with poor parameters, until it has saved better ones.
test_tuner() {
  local file=$profile/AppData/Roaming/gblas/tuning.txt device process
  start "$tuner" --list
  device=$(sed -n 's/^0: \(.*\)\r$/\1/p' "$log")
  mkdir -p "$(dirname "$file")"
  printf '\xEF\xBB\xBFversion 1\r\n[%s]\r\nmap f32 serial=0 group_size=8 loads=1\r\n' "$device" >"$file"
  # Each size is another chance to win on a busy machine, and more work to interrupt.
  "$wine" "$tuner" --device=0 --family=map --size="$(seq -s, 1000000 1000099)" --budget=10m >"$log" 2>&1 </dev/null &
  process=$!
  until grep -q ' m=1000' "$file"; do
    kill -0 $process 2>/dev/null || fail "the tuner saved nothing"
    sleep 0.1
  done
  # Wine turns this into Ctrl-C.
  kill -INT $process
  wait $process || fail "after Ctrl-C the tuner exited with $?"
  expect "Interrupted. Saved in C:.users.$USER.AppData.Roaming.gblas.tuning.txt"
  ! grep -qv $'\r$' "$file" || fail "the tuning file has lost its CRLF"

  local share=$WINEPREFIX/dosdevices/unc/server/share
  mkdir -p "$share"
  echo 'version 2' >"$share/настройки 𝔸.txt"
  ! "$wine" "$tuner" --budget=1 --file '\\server\share\настройки 𝔸.txt' >"$log" 2>&1 </dev/null || fail "--file was not read"
  expect 'gblas-tune: .*настройки 𝔸.txt:1: the file is version 2'
  echo "The tuner saves in %APPDATA%, stops at Ctrl-C, and takes a network path with any letters"
}

test_routines() {
  start "$tuner" --verify --type=f32
  tail -n 1 "$log"
  cp "$profile/clblast.dll" "$(dirname "$tuner")"
  start "$tuner" --report="C:\\users\\$USER\\отчёт.txt" --family=update --type=f32
  cp "$profile/отчёт.txt" "$log"
  expect Windows "that name is gblas's drop-in"
}

rm -rf "$HOME"
mkdir -p "$WINEPREFIX"
# This stops only the server of this prefix.
trap '/usr/lib/wine/wineserver --kill; rm -rf "$tree/home"' EXIT
/usr/lib/wine/wineserver --persistent
start wineboot --init
cmake --install "$tree" --prefix "$profile/gblas" >/dev/null

start "$tree/tests/windows/windows_tests.exe"
grep -a 'All tests passed' "$log"
test_clblast
# To give a binary, PoCL would compile each kernel again.
export GBLAS_CACHE_DIR=off
test_tuner
test_routines

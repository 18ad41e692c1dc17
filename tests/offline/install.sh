#!/usr/bin/env bash
# Puts Intel's GPU compiler, and the libraries that clang needs for AMD's GPUs, in build/offline.
set -euo pipefail
# shellcheck source=tests/drivers/private_packages.sh
source "$(dirname "$0")/../drivers/private_packages.sh"

# Debian 12's is too old for Arc B, and Debian 13 has none.
ocloc_from_debian_14() {
  from_debian "$1" forky intel-ocloc libigc2 libigdfcl2
  # It needs a newer C library than the system may have, so it starts through that library's loader.
  cat >"$1/ocloc" <<'END'
#!/bin/sh
usr=$(dirname "$0")/usr
libraries=$usr/lib/x86_64-linux-gnu
exec "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" "$usr"/bin/ocloc-* "$@"
END
  chmod +x "$1/ocloc"
}

install offline/rocm from_conda_forge --no-deps rocm-device-libs=6.4.3
install offline/intel ocloc_from_debian_14

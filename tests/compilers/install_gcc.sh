#!/usr/bin/env bash
# install_gcc.sh FOLDER: puts conda-forge's g++ there.
set -euo pipefail
package=gxx_impl_linux-64=16.2
[[ $(cat "$1/installed" 2>/dev/null) == "$package" ]] && exit
if ! installer=$(command -v micromamba || command -v mamba || command -v conda); then
  echo "$package comes from conda-forge, which needs micromamba, mamba or conda." >&2
  exit 1
fi
echo "Installing into $1: $package"
rm -rf "$1"
"$installer" create --yes --quiet --prefix "$(realpath -m "$1")" --override-channels --channel conda-forge $package >/dev/null
echo $package >"$1/installed"

# shellcheck shell=bash
# Functions that install packages into a folder of build/, and leave the system as it is.

fail() {
  echo "$*" >&2
  exit 1
}

# from_conda_forge FOLDER [FLAGS] PACKAGE
from_conda_forge() {
  local installer
  installer=$(command -v micromamba || command -v mamba || command -v conda) ||
    fail "${*: -1} comes from conda-forge, which needs micromamba, mamba or conda."
  "$installer" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" >/dev/null
}

# from_debian FOLDER RELEASE PACKAGES: unpacks them with all that they need, from the mirror that the system uses.
from_debian() {
  local apt=$1/apt mirror package
  # shellcheck disable=SC2016  # apt expands it.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -E '/debian/?$' | sed -n 1p) ||
    fail "$3 comes from Debian's release $2, and apt's sources name no Debian mirror."
  mkdir -p "$apt"/{lists/partial,archives/partial,none}
  touch "$apt/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" >"$apt/sources.list"
  local private=(-qq -o "Dir::State=$apt" -o "Dir::State::status=$apt/status" -o "Dir::Cache=$apt"
    -o "Dir::Etc::SourceList=$apt/sources.list" -o "Dir::Etc::SourceParts=$apt/none" -o "APT::Sandbox::User=$(id -un)")
  apt-get "${private[@]}" update
  apt-get "${private[@]}" install --download-only --no-install-recommends "${@:3}"
  for package in "$apt"/archives/*.deb; do dpkg -x "$package" "$1"; done
  rm -r "$apt"
}

# install FOLDER HOW [ARGUMENTS], with FOLDER under build/. What an interrupted run left is thrown away.
install() (
  prefix=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)/build/$1
  mkdir -p "$(dirname "$prefix")"
  # Another task may be at it.
  exec 9>"$prefix.lock"
  flock 9
  [[ -f $prefix/installed ]] && exit
  [[ $(uname -sm) == "Linux x86_64" ]] || fail "build/$1 is for Linux on x86-64."
  echo "Installing into build/$1"
  rm -rf "$prefix"
  "$2" "$prefix" "${@:3}"
  touch "$prefix/installed"
)

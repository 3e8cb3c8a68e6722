#!/usr/bin/env bash
# Installs those of debian-packages.txt, and of its arguments, that are missing. With none missing,
# apt is not run.
set -euo pipefail
export LC_ALL=C

readonly added_sources=/etc/apt/sources.list.d/tenuis-security.sources
readonly own_mlir="set MLIR_DIR to the lib/cmake/mlir folder of an MLIR 22 installation"

fail() {
  echo "error: $*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_llvm() { [[ $1 == *-22 || $1 == *-22-* ]]; }

is_installed() {
  [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

llvm_has_candidates() {
  local package
  for package in "${missing[@]}"; do
    if is_llvm "$package" && [[ $(apt-cache policy "$package") != *Candidate:\ [0-9]* ]]; then
      return 1
    fi
  done
}

# Asking apt covers both forms of sources file.
mirrors_of() {
  apt-get indextargets --format '$(REPO_URI)' 'Created-By: Packages' 'Origin: Debian' \
    "Codename: $1" | awk '!seen[$0]++'
}

# A mirror keeps the security archive beside the main one, as does a list of mirrors.
security_mirror_beside() {
  local mirror=${1%/}
  if [[ $mirror == *.list ]]; then
    echo "${mirror%.list}-security.list"
  else
    echo "$mirror-security"
  fi
}

add_security_suite() {
  local codename suite mirror
  codename=$(. /etc/os-release && echo "${VERSION_CODENAME:-}")
  suite=$codename-security
  [[ -z $(mirrors_of "$suite") ]] || fail "apt has no LLVM 22, even in $suite; $own_mlir"
  for mirror in $(mirrors_of "$codename"); do
    mirror=$(security_mirror_beside "$mirror")
    echo "apt's sources lack LLVM 22. Adding $suite from ${mirror/\/\/*@///} in $added_sources"
    printf 'Types: deb\nURIs: %s\nSuites: %s\nComponents: main\n' "$mirror" "$suite" |
      as_root tee "$added_sources" >/dev/null
    as_root chmod 644 "$added_sources"
    as_root apt-get update -qq || true
    if llvm_has_candidates; then return; fi
    echo "That mirror has no LLVM 22. Removing $added_sources"
    as_root rm "$added_sources"
  done
  fail "apt has no LLVM 22; on Debian 12 enable the bookworm-security suite, or else $own_mlir"
}

wanted=("$@")
for package in $(sed 's/#.*//' "$(dirname "$0")/debian-packages.txt"); do
  if [[ -z ${MLIR_DIR:-} ]] || ! is_llvm "$package"; then wanted+=("$package"); fi
done

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
  echo "This system has no apt, so nothing is installed. Tenuis needs its equivalents of:"
  echo "${wanted[*]}" | fold -s -w 96 | sed 's/^/  /'
  echo "If CMake does not find MLIR, $own_mlir."
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  is_installed "$package" || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

echo "Installing with apt, along with what they depend on:"
echo "${missing[*]}" | fold -s -w 96 | sed 's/^/  /'
if ((EUID != 0)); then
  command -v sudo >/dev/null || fail "there is no sudo; run $0 as root, then make again"
  echo "That needs root, so sudo is used."
fi

# One broken source of someone else's need not stop the installation.
as_root apt-get update -qq || echo "warning: some of apt's sources could not be updated" >&2
llvm_has_candidates || add_security_suite
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends \
  "${missing[@]}"

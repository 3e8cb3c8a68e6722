#!/usr/bin/env bash
# Unpacks Debian's arm64 builds of the runtime's libraries into a folder. It needs no root, and
# leaves the machine's own packages and lists alone.
set -euo pipefail

root=$(realpath -m "$1")
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$state"/{lists,archives}/partial "$state/root"
touch "$state/status"

apt_for_arm() {
  apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::Cache="$state" \
    -o Dir::State::Lists="$state/lists" -o Dir::State::status="$state/status" \
    -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)" "$@"
}

echo "Fetching Debian's libraries for arm64 into $1"
# One broken source of someone else's need not stop this.
apt_for_arm update || echo "warning: some of apt's sources could not be updated" >&2
apt_for_arm install --download-only --no-install-recommends \
  libgtest-dev libhdf5-dev liblzf-dev libzip-dev zlib1g-dev
# The cross compiler has the C library's headers, and two versions of them do not mix.
rm "$state"/archives/libc6-dev_*
for package in "$state"/archives/*.deb; do
  dpkg-deb --extract "$package" "$state/root"
done
# A link to an absolute path would lead out of the folder.
find "$state/root" -type l -lname '/*' | while read -r link; do
  ln -sfnr "$state/root$(readlink "$link")" "$link"
done
mkdir -p "$(dirname "$root")"
mv -T "$state/root" "$root"

#!/bin/sh
# fetch.sh PACKAGE: leaves the upstream tarball of that source package in the working folder, as
# `tarball`. It asks the archives that apt is set up for, and keeps apt's state here, so it needs
# no root and changes nothing on the machine.
set -eu

list='' parts=''
eval "$(apt-config shell list Dir::Etc::sourcelist/f parts Dir::Etc::sourceparts/d)"

mkdir -p apt/sources apt/lists/partial apt/cache
for file in "$list" "$parts"*.list "$parts"*.sources; do
    [ -r "$file" ] || continue
    sed -E 's/^[[:space:]]*deb[[:space:]]/deb-src /; s/^Types:.*/Types: deb-src/I' "$file" \
        >>"apt/sources/${file##*/}"
done
# The machine's hooks expect to be root, and to be told of its own lists.
printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >apt/apt.conf

private_apt() {
    apt-get --quiet --config-file apt/apt.conf -o Dir::Etc::sourcelist=/dev/null \
        -o Dir::Etc::sourceparts="$PWD/apt/sources" -o Dir::State::lists="$PWD/apt/lists" \
        -o Dir::Cache="$PWD/apt/cache" -o APT::Sandbox::User="$(id -un)" "$@"
}
private_apt update || true # an archive without sources should not stop the rest
private_apt source --download-only --only-source --tar-only "$1"

rm -rf apt ./*.asc
mv ./*.orig.tar.* tarball

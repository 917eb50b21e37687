#!/usr/bin/env bash
# Writes promtool, which conda-forge's Prometheus lacks, from the system's apt sources to a path. It installs nothing,
# and needs no root.
set -euo pipefail
target=$(realpath -m "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir partial

options=(-qq -o "Dir::State::Lists=$scratch" -o "Dir::Cache=$scratch" -o "APT::Sandbox::User=$(id -un)")
apt-get "${options[@]}" update
# Up to Debian 12, it is part of the server's package.
apt-get "${options[@]}" download promtool 2>/dev/null || apt-get "${options[@]}" download prometheus
dpkg-deb --extract ./*.deb unpacked
install -D unpacked/usr/bin/promtool "$target"

#!/usr/bin/env bash
# Packs the programs in bin/PLATFORM, and lists the archives' checksums. Run it through `make dist`.
set -euo pipefail
cd "$(dirname "$0")/.."
dist=$1 version=$2
shift 2

mkdir -p "$dist"
archives=()
for platform in "$@"; do
  archives+=("hyperconverged-$version-$platform.tar.gz")
  ln -sf hcoctl "bin/$platform/kubectl-hco"
  tar --owner=0 --group=0 -czf "$dist/hyperconverged-$version-$platform.tar.gz" LICENSE -C "bin/$platform" hco-operator hcoctl kubectl-hco
done

cd "$dist"
if command -v sha256sum >/dev/null; then sha256sum "${archives[@]}"; else shasum -a 256 "${archives[@]}"; fi >SHA256SUMS

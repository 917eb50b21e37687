#!/usr/bin/env bash
# Fails if `go generate` would change a file. It works on a copy, so it needs
# neither git nor a clean tree, and changes nothing. Run it through `make verify`.
set -euo pipefail
cd "$(dirname "$0")/.."

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT

sources=()
for entry in *; do
  [[ $entry == bin || $entry == dist ]] || sources+=("$entry")
done
cp -R "${sources[@]}" "$copy"
go -C "$copy" generate ./...

stale=false
for entry in "$copy"/*; do
  diff -ruN "${entry##*/}" "$entry" || stale=true
done
if $stale; then
  echo "Generated files are stale: run 'make generate'." >&2
  exit 1
fi

#!/usr/bin/env bash
# Runs every fuzz target for a time. go test takes only one at once.
set -euo pipefail

grep -rEo --include '*_test.go' '^func Fuzz\w+' . | while IFS=': ' read -r file _ target; do
	go test "$(dirname "$file")" -run '^$' -fuzz "^$target\$" -fuzztime "$1" -fuzzminimizetime 1s
done

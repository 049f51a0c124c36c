#!/bin/sh
# The property finds the mutant, and the saved case fails with it and passes without.
#
#   mutant.sh PROGRAM MUTANT PROPERTY [--pg X]
set -eu

program=$1 mutant=$2 property=$3
shift 3
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

exits_with() {
  wanted=$1
  shift
  status=0
  "$program" "$@" >"$out/printed" || status=$?
  [ "$status" = "$wanted" ] && return
  cat "$out/printed"
  echo "exit status $status instead of $wanted: $*"
  exit 1
}

exits_with 1 run --mutant "$mutant" --property "$property" --seed 1 --cases 3000 --jobs 1 \
  --no-corpus --fail-fast --json --out "$out" "$@"
saved=$(jq -r 'first(.findings[] | select(.known | not)).file' "$out/printed")
exits_with 1 replay "$saved" "$@"
exits_with 0 replay "$saved" --mutant none "$@"

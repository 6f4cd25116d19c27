#!/bin/sh
# Makes the other files of this folder: the half of each minimal divergence on four variables that
# is not implied, with its counter-example and with Theorem 10's certificate.
set -eu
here=$(dirname "$0") atlas=$(mktemp -d)
trap 'rm -r "$atlas"' EXIT
cieq explore --variables 4 --output "$atlas" > /dev/null
grep -v '^prove' "$atlas/divergences.cieq" > "$here/divergences.cieq"
cp "$atlas/divergences.jsonl" "$here"

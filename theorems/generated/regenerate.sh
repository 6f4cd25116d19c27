#!/bin/sh
# Makes the problem files of this folder: the rules on four variables, and the half of each
# minimal divergence that is implied.
set -eu
here=$(dirname "$0") atlas=$(mktemp -d)
trap 'rm -r "$atlas"' EXIT
cieq explore --variables 4 --output "$atlas" > /dev/null
for name in rules divergences; do
    grep -v '^refute' "$atlas/$name.cieq" > "$here/$name.cieq"
done

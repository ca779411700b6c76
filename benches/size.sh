#!/usr/bin/env bash
# The stripped size that a check adds to a small program, in the release profile.
#
# usage: size.sh [CHECKOUT..]
#
# Each CHECKOUT is a copy of this repository to measure. The default is the one that holds this
# script. Set CARGO_TARGET_DIR to share the dependencies that the other benchmarks have built.
set -euo pipefail
benches=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$benches/target}
(($#)) || set -- "$benches/.."

# Builds the program with the given cargo options, and prints its stripped size in kB.
size() {
    cargo build --quiet --release --manifest-path "$work/Cargo.toml" "$@" || return
    strip -o "$work/stripped" "$CARGO_TARGET_DIR/release/size-program"
    echo $(($(wc -c <"$work/stripped") / 1000))
}

mkdir "$work/src"
cp "$benches/size-program.rs" "$work/src/main.rs"
echo '| Checkout | With serde alone, kB | With the check, kB | Added, kB |'
echo '|---|--:|--:|--:|'
for checkout in "$@"; do
    checkout=$(cd "$checkout" && pwd)
    # The benchmarks' own manifest and lock file give the same dependencies with the same features.
    # The linker leaves out those that the program does not use.
    sed -e 's|"contract-benches"|"size-program"|' -e "s|\"\.\./|\"$checkout/|" "$benches/Cargo.toml" >"$work/Cargo.toml"
    printf '\n[features]\ncheck = []\n' >>"$work/Cargo.toml"
    cp "$benches/Cargo.lock" "$work"
    alone=$(size)
    checked=$(size --features check)
    echo "| $checkout | $alone | $checked | $((checked - alone)) |"
done

#!/usr/bin/env bash
# The time and peak memory of `llm-contract eval` on 100,000 rows and on a million. It needs GNU time.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cargo build --quiet --release --package llm-contract-cli
program=${CARGO_TARGET_DIR:-target}/release/llm-contract

echo '| Rows | Time, s | Peak memory, kB |'
echo '|--:|--:|--:|'
for rows in 100000 1000000; do
    # Half are rejected, and a quarter for a key that no other row has.
    awk -v rows="$rows" '{ row[NR] = $0 } END {
        for (n = 0; n < rows; n++) { line = row[n % NR + 1]; if (n % NR == 2) sub(/quantity/, "key" n, line); print line }
    }' examples/files/orders.jsonl >"$work/rows.jsonl"
    # The fastest of three runs.
    for _ in 1 2 3; do
        command time --output "$work/time" --format "| $rows | %e | %M |" "$program" \
            eval "$work/rows.jsonl" --schema examples/files/order.yaml --rejects "$work/rejects.jsonl" >/dev/null
        cat "$work/time"
    done | sort --key 4 --numeric-sort | sed -n 1p
done

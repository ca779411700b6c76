#!/usr/bin/env bash
# Runs one fuzz target: run.sh TARGET [SECONDS]. It needs cargo-fuzz and jq, and works on stable Rust.
set -euo pipefail
cd "$(dirname "$0")"
target=${1:?name a target: extraction, repair, streams, previews, dialects or quotes}
corpus=corpus/$target

# Each row of the case file is a seed. Three targets take an option from the first byte.
cases=../tests/cases/replies.jsonl
case $target in
    quotes) seed='"2" + .source' cases=../tests/cases/quotes.jsonl ;;
    dialects) seed='.schema | tojson' ;;
    extraction) seed='"0" + .text' ;;
    streams) seed='"0data: \({choices: [{delta: {content: .text}, finish_reason: "stop"}]} | tojson)\n\n"' ;;
    *) seed='.text' ;;
esac
mkdir -p "$corpus"
count=0
while IFS= read -r row; do
    count=$((count + 1))
    jq --join-output "$seed" <<<"$row" >"$corpus/seed-$count"
done <"$cases"

# The reported streams have calls in pieces, in the forms of several APIs.
if [[ $target == streams ]]; then
    while IFS= read -r row; do
        count=$((count + 1))
        jq --join-output '"0" + (.response | tostring)' <<<"$row" >"$corpus/seed-$count"
    done < <(jq --compact-output 'select(.response)' ../tests/cases/reported.jsonl)
fi

# There is no unsafe code for a sanitizer to watch, and without one no nightly compiler is needed.
cargo fuzz run --release --debug-assertions --sanitizer none "$target" "$corpus" -- \
    -dict=tokens.dict -max_len=4096 -timeout=10 -rss_limit_mb=2048 -max_total_time="${2:-600}"

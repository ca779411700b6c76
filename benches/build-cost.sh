#!/usr/bin/env bash
# What a derive costs to build: the crates pulled in, a cold debug build, and the time added by 100 types.
# An argument is a regular expression that picks the rows to measure, such as 'light|garde'.
set -euo pipefail
core=$(cd "$(dirname "$0")/../contract-core" && pwd)
rows=${1:-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset CARGO_TARGET_DIR
export CARGO_INCREMENTAL=0 TIMEFORMAT=%R

build() { { time cargo build --quiet --offline; } 2>&1; }

# The best of three builds of the program alone.
rebuild() { for _ in 1 2 3; do touch src/main.rs && build; done | sort -n | sed -n 1p; }

# name, dependencies, derives, the attributes of four fields, and a function that writes a schema and checks a reply
measure() {
    [[ $1 =~ $rows ]] || return 0
    cd "$(mktemp -d "$work/project.XXXX")"
    mkdir src
    printf '[package]\nname = "cost"\nedition = "2024"\n[dependencies]\n%s\n%s\n' \
        'serde = { version = "1", features = ["derive"] }'$'\n''serde_json = "1"' "$2" >Cargo.toml
    echo 'fn main() {}' >src/main.rs
    cargo fetch --quiet
    local crates cold empty full
    crates=$(cargo tree --edges normal,build --prefix none | cut -d ' ' -f 1,2 | sort -u | wc -l)
    cold=$(build)
    program 1 "${@:3}" >src/main.rs
    empty=$(rebuild)
    program 101 "${@:3}" >src/main.rs
    full=$(rebuild)
    printf '| %s | %d | %.1f | %.2f |\n' "$1" $((crates - 1)) "$cold" "$(awk "BEGIN { print $full - $empty }")"
}

program() {
    echo "#![allow(dead_code)] $7"
    for n in $(seq "$1"); do
        echo "#[derive(serde::Deserialize, $2)] struct T$n { $3 name: String, $4 count: u32, $5 tags: Vec<String>, $6 note: Option<String> }"
    done
    echo 'fn main() { let reply = std::env::args().collect::<String>();'
    for n in $(seq "$1"); do echo "run::<T$n>(&reply);"; done
    echo '}'
}

echo '| Stack | Crates | Cold build, s | 100 types, s |'
echo '|---|--:|--:|--:|'
measure "serde alone" "" "" "" "" "" "" \
    'fn run<T: serde::de::DeserializeOwned>(r: &str) { println!("{}", serde_json::from_str::<T>(r).is_ok()) }'
for features in 'false:light' 'true:default features'; do
    measure "llm-contract, ${features#*:}" "contract-core = { path = \"$core\", default-features = ${features%:*} }" "contract_core::LlmContract" \
        '#[invariant(length = 1..=20)]' '#[invariant(range = 1..=9)]' '#[invariant(length = ..=5)]' "" \
        'fn run<T: contract_core::Checkable>(r: &str) { println!("{:?} {}", T::schema(contract_core::Dialect::OpenAi), T::check(r).is_ok()) }'
done
measure "serde, schemars and garde" $'schemars = "1"\ngarde = { version = "0.23", features = ["derive"] }' \
    "schemars::JsonSchema, garde::Validate" \
    '#[garde(length(min = 1, max = 20))]' '#[garde(range(min = 1, max = 9))]' '#[garde(length(max = 5))]' '#[garde(skip)]' \
    'fn run<T: serde::de::DeserializeOwned + schemars::JsonSchema + garde::Validate<Context = ()>>(r: &str) { println!("{:?} {}", schemars::schema_for!(T), serde_json::from_str::<T>(r).is_ok_and(|v| v.validate().is_ok())) }'
for features in 'default-features = false, features = ["derive"]:derive only' 'default-features = true:with its clients'; do
    measure "rstructor, ${features#*:}" "rstructor = { version = \"0.6\", ${features%:*} }" \
        "serde::Serialize, rstructor::Instructor" "" "" "" "" \
        'fn run<T: rstructor::Instructor>(r: &str) { println!("{} {}", T::schema().to_json(), serde_json::from_str::<T>(r).is_ok_and(|v| v.validate().is_ok())) }'
done

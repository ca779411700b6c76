name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    env:
      SCRIPT: ${{ (github.event_name == 'push' || github.event_name == 'pull_request') && 'run' || 'scheduled' }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          # The checks against the release need its commit.
          fetch-depth: 0
      # The tests of compile errors pin this compiler's wording.
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - run: bash ".ci/$SCRIPT"

  newest-rust:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    strategy:
      matrix:
        os: [ubuntu-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile default && rustup default stable
      - run: cargo clippy --locked --workspace --all-targets -- -D warnings
      - run: cargo test --locked --workspace --test it

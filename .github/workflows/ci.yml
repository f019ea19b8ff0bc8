name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install Rust
        run: |
          rustup toolchain install 1.95 --profile minimal --component rustfmt,clippy
          rustup default 1.95
      # Without micromamba, `./dev test-drivers` leaves out PoCL 7, and USM is untested.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Check everything
        run: |
          micromamba --version
          .ci/run

name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt && rustup default 1.95
      - uses: mamba-org/setup-micromamba@v2
      - uses: Swatinem/rust-cache@v2
      - uses: actions/cache@v4
        with:
          path: .lavapipe
          key: lavapipe-${{ runner.arch }}-${{ hashFiles('tools/lavapipe/**', '.ci/run') }}
      - run: .ci/run
      - name: Keep the report on failed goldens
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: golden-report
          path: target/tmp/golden-report*.html
          if-no-files-found: ignore

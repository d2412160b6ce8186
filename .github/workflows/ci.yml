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

  public-api:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: obi1kenobi/cargo-semver-checks-action@v2
        with:
          baseline-rev: 1475be3
          release-type: minor

  examples:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --component clippy && rustup default stable
      - uses: mamba-org/setup-micromamba@v2
      - run: cargo clippy --locked --manifest-path tools/examples/bevy/Cargo.toml --target-dir target/bevy -- --deny warnings
      - run: tools/examples/bevy/run
      - run: tools/examples/web/run

  # These draw on the adapter that the runner has.
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component clippy && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - name: Give shaders and scenes CRLF line ends, as an editor may
        if: runner.os == 'Windows'
        run: git ls-files -z '*.wgsl' '*.ron' | xargs -0 sed --binary --in-place 's/$/\r/'
      - run: cargo clippy --locked --workspace --all-targets -- --deny warnings
      - run: cargo run --locked -- adapters
      - run: cargo test --locked --workspace --no-fail-fast
      - name: Keep the report on failed goldens
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: golden-report-${{ runner.os }}
          path: target/tmp/golden-report*.html
          if-no-files-found: ignore

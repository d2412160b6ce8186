name: Release

# A tag makes a draft release. A run by hand only builds the archives.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # An older system, so that the binary runs on an older glibc.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu, program: antumbra }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, program: antumbra.exe }
          - { os: macos-latest, target: aarch64-apple-darwin, program: antumbra }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: target/${{ matrix.target }}/release/${{ matrix.program }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET" && rustup default 1.95
      - run: cargo build --locked --release --package antumbra-cli --target "$TARGET"
      - name: Check that it runs, and has the tag's version
        run: |
          version=$("$PROGRAM" --version)
          [ "$GITHUB_REF_TYPE" != tag ] || [ "$version" = "antumbra ${GITHUB_REF_NAME#v}" ]
      - name: Pack it with the README and the licences
        run: |
          name=antumbra-$TARGET
          mkdir "$name" dist
          cp "$PROGRAM" README.md LICENSE-APACHE LICENSE-MIT "$name"
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/$name.zip" "$name"
          else
            tar -czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum antumbra-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes antumbra-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

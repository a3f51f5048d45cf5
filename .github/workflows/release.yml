# Builds a wheel and a binary for each platform, and tries each. A version tag makes a draft release of them.
name: release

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
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc }
          - { os: windows-11-arm, target: aarch64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      SAMPLE: Mira sold her bike.
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: dtolnay/rust-toolchain@stable
        with:
          targets: ${{ matrix.target }}

      - name: Build and try the binary
        run: |
          cargo build --release --locked -p coref-cli --target "$TARGET" --target-dir target/binary
          name=coref-$TARGET
          program=coref
          [ "$RUNNER_OS" != Windows ] || program=coref.exe
          mkdir dist "$name"
          cp "target/binary/$TARGET/release/$program" README.md LICENSE-* "$name"
          for notice in crates/coref-weights-*/NOTICE; do
              cp "$notice" "$name/NOTICE-$(basename "$(dirname "$notice")")"
          done
          echo "$SAMPLE" | "$name/$program" resolve | grep -F "Mira | her"
          tar -czf "dist/$name.tar.gz" "$name"

      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out dist

      - name: Try the wheel
        run: |
          python -m pip install --no-index --find-links dist coref
          echo "$SAMPLE" | coref resolve | grep -F "Mira | her"
          python -m pip install pytest
          python -m pytest tests/python --ignore tests/python/test_spacy.py

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --generate-notes

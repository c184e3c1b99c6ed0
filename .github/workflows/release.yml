# A tag such as v0.1.0 drafts a release with every package. Run by hand, it only builds and checks them.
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
  tarball:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      # The templates are compiled in, and must keep their line ends.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - run: rustup update stable --no-self-update && rustup default stable
      - if: runner.os == 'Linux'
        run: sudo apt-get update -qq && sudo apt-get install -y -qq musl-tools
      - run: packaging/build.sh tarball npm
      - run: packaging/check.sh tarball npm
      - uses: actions/upload-artifact@v4
        with:
          name: tarball-${{ matrix.target }}
          path: target/dist/*.tar.gz
          if-no-files-found: error

  release:
    needs: tarball
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable --no-self-update && rustup default stable
      - uses: actions/download-artifact@v5
        with:
          pattern: tarball-*
          merge-multiple: true
          path: target/dist
      - run: packaging/build.sh crates npm
      - run: packaging/check.sh
      - run: sha256sum -- clawdoctor-* >SHA256SUMS
        working-directory: target/dist
      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          test -f "target/dist/clawdoctor-${GITHUB_REF_NAME#v}.tgz" || { echo "the tag is not the version in Cargo.toml"; exit 1; }
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes target/dist/*

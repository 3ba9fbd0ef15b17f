# This workflow has never run. Before the first tag, name it as a trusted publisher on PyPI, and start it once by hand.
name: Release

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
  wheel:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.x"
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      - run: cargo test --locked
      - run: pip install 'maturin[zig]<2'
      - run: maturin build --release --out dist ${{ runner.os == 'Linux' && '--zig --compatibility manylinux2014' || '' }}
      - run: pip install dist/*.whl
      - run: threestar demo && threestar selftest
        working-directory: ${{ runner.temp }}
      - run: maturin sdist --out dist
        if: matrix.runner == 'ubuntu-24.04'
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.runner }}
          path: dist

  publish:
    if: github.event_name == 'push'
    needs: wheel
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1

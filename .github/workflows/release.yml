name: Release

# A tag such as v1.2.3 makes a draft release. Started by hand, it only builds.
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
  package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: python -m pip install -r .ci/requirements-package.txt
      - run: python .ci/package.py
      - name: Run the demo from the wheel
        env:
          UV_TOOL_BIN_DIR: ${{ runner.temp }}/bin
        run: |
          uv tool install --no-index target/dist/*.whl
          "$UV_TOOL_BIN_DIR/hermes-upkeep" demo
          "$UV_TOOL_BIN_DIR/skill-lint" --check contrib/skill/hermes-upkeep
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum --check ./*.sha256
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}

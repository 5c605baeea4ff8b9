# A tag such as v0.1.0 makes a draft release: a wheel and an archive of the programs for each system,
# and the workbench as a static site. Started by hand, this only builds and tries those files.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  programs:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    env:
      NAME: cpu0-${{ matrix.target }}
      # So that Windows needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          target: ${{ matrix.target }}
          manylinux: "2014"
          args: --release --out wheels
      - name: Try the wheel
        run: |
          python -m pip install --no-index wheels/*.whl
          .ci/try-programs "$(dirname "$(command -v cpu0cc)")"
      - name: Put the same programs into an archive
        run: |
          python -m zipfile --extract wheels/*.whl unpacked
          mkdir dist "$NAME"
          cp wheels/*.whl dist
          cp unpacked/*.data/scripts/* LICENSE "$NAME"
          chmod +x "$NAME"/cpu0*
          .ci/try-programs "$NAME"
          if [[ $RUNNER_OS == Windows ]]; then
            python -m zipfile --create "dist/$NAME.zip" "$NAME"
          else
            tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.NAME }}
          path: dist
          if-no-files-found: error

  site:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
      - run: compiler/workbench/build cpu0-workbench
      - run: zip -r cpu0-workbench.zip cpu0-workbench
      - uses: actions/upload-artifact@v4
        with:
          name: cpu0-workbench
          path: cpu0-workbench.zip
          if-no-files-found: error

  release:
    if: github.event_name == 'push'
    needs: [programs, site]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Compare the tag with the programs' version
        run: |
          if ! compgen -G "cpu0-${GITHUB_REF_NAME#v}-*.whl"; then
            echo "::error::The tag $GITHUB_REF_NAME is not the version in Cargo.toml"
            exit 1
          fi
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum cpu0-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "cpu0 ${GITHUB_REF_NAME#v}" \
            --notes "docs/installing.md says which file to take, and CHANGELOG.md what has changed." cpu0-* SHA256SUMS

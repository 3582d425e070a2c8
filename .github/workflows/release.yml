name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yml

  # Only runners named "latest" are used, since GitHub retires the others. Two of the programs are cross-compiled.
  build:
    strategy:
      matrix:
        include:
          # musl is linked statically, so one program suits every Linux.
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-latest, target: aarch64-unknown-linux-musl, rustflags: -C linker=rust-lld }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          # With the C runtime linked in, no Visual C++ redistributable is needed.
          # COM's error details would need oleaut32.dll, which every hook call would then load.
          - os: windows-latest
            target: x86_64-pc-windows-msvc
            rustflags: -C target-feature=+crt-static --cfg windows_slim_errors
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.rustflags }}
      CC_x86_64_unknown_linux_musl: musl-gcc
      # With clang, ring's C code needs no headers of the other system.
      CC_aarch64_unknown_linux_musl: clang
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup target add "$TARGET"
      - if: runner.os == 'Linux'
        run: sudo .ci/apt-tools musl-tools clang qemu-user
      - if: matrix.target == 'x86_64-unknown-linux-musl'
        run: cargo test --locked --target "$TARGET"
      - run: cargo build --release --locked --target "$TARGET"
      - if: matrix.target == 'aarch64-unknown-linux-musl'
        run: qemu-aarch64 "target/$TARGET/release/break-time" --version
      - run: .ci/notices "$TARGET" >"target/$TARGET/THIRD-PARTY-NOTICES.txt"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: |
            target/${{ matrix.target }}/THIRD-PARTY-NOTICES.txt
            target/${{ matrix.target }}/release/break-time
            target/${{ matrix.target }}/release/break-time.exe
          if-no-files-found: error
          retention-days: 7

  pack:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # Each artifact lands in target/TARGET, as if it had been built here.
      - uses: actions/download-artifact@v8
        with:
          path: target
      - run: .ci/release-files "${GITHUB_REF_NAME#v}" target/release-files
      - uses: actions/upload-artifact@v7
        with:
          name: release-files
          path: target/release-files
          if-no-files-found: error
          retention-days: 7

  # The only job that can write, and it runs none of the project's code.
  publish:
    needs: [test, pack]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release-files
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NOTES: |
            Unpack the archive for your platform, and check it against `SHA256SUMS`.

            - To install or upgrade: run `break-time/bin/break-time install`.
            - As a plugin: keep the folder, and run `claude plugin install break-time --marketplace ./break-time`, or `codex plugin marketplace add ./break-time` and `codex plugin add break-time@break-time`.

            The `.tgz` file is the npm package, with the programs for all platforms.

            The programs are not signed. If a browser on macOS downloaded the archive, first run `xattr -dr com.apple.quarantine break-time`.
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes "$NOTES" break-time-* SHA256SUMS

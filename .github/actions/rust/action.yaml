name: Rust
description: Installs the version of Rust that Cargo.toml names.
runs:
  using: composite
  steps:
  - shell: bash
    run: |
      version=$(sed -n 's/^rust-version = "\(.*\)".*/\1/p' Cargo.toml)
      rustup toolchain install "$version" --profile minimal --component clippy,rustfmt --no-self-update
      rustup default "$version"

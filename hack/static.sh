#!/usr/bin/env bash
# static.sh TARGET OPTION...   runs `cargo build` with what makes a release binary static and small
set -euo pipefail
cd "$(dirname "$0")/.."

target=$1
shift
flags=(-C target-feature=+crt-static)
if [[ $target == *-linux-gnu ]]; then flags+=(-C link-arg=-Thack/static.ld); fi
# Generic code compiles to many identical functions. Rust links with LLD on this target, which can fold them.
if [[ $target == x86_64-unknown-linux-gnu ]]; then flags+=(-C link-arg=-Wl,--icf=all); fi
# Packed relocations take 10 kB instead of 350 kB, but a binary with a glibc before 2.36 would crash on them.
# A static arm64 binary has next to none.
if [[ $target == x86_64-unknown-linux-gnu ]] && printf 'glibc 2.36\n%s\n' "$(getconf GNU_LIBC_VERSION)" | sort --check=quiet --version-sort; then
  flags+=(-C link-arg=-Wl,-z,pack-relative-relocs)
fi

if [[ " $* " =~ [\ =]outrigger\  ]]; then set -- --config outrigger/.cargo/config.toml "$@"; fi

# With --target, build scripts and macros don't get these flags, and stay dynamic.
RUSTFLAGS="${RUSTFLAGS:+$RUSTFLAGS }${flags[*]}" exec cargo build --locked --release --target "$target" "$@"

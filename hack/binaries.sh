#!/usr/bin/env bash
# binaries.sh ARCH PACKAGE...   builds static Linux binaries for amd64 or arm64, and puts them in dist/linux-ARCH/
#
# For an architecture that is not this machine's, it needs a C cross-compiler, such as Debian's gcc-aarch64-linux-gnu.
set -euo pipefail
cd "$(dirname "$0")/.."

die() { echo "binaries.sh: $*" >&2; exit 1; }

arch=$1
shift
case $arch in
  amd64) machine=x86_64 ;;
  arm64) machine=aarch64 ;;
  *) die "the architecture is amd64 or arm64" ;;
esac
target=$machine-unknown-linux-gnu
options=()

if [[ $target != "$(rustc --print host-tuple)" ]]; then
  linker=$machine-linux-gnu-gcc
  command -v "$linker" >/dev/null || die "$linker is not on PATH; on Debian, install gcc-${machine/_/-}-linux-gnu and libc6-dev-$arch-cross"
  options+=(--config "target.$target.linker='$linker'")
  [[ -d $(rustc --print target-libdir --target "$target") ]] || rustup target add "$target"
fi

# Only the packages that are named, so that the features of the CLI and of testkit stay out of the images.
hack/static.sh "$target" "${options[@]}" "${@/#/--package=}"
mkdir -p "dist/linux-$arch"
install "${@/#/${CARGO_TARGET_DIR:-target}/$target/release/}" "dist/linux-$arch"

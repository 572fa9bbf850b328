#!/usr/bin/env bash
# release.sh CONTROLLER...   puts the files of a release in dist/. It publishes nothing.
#
# It packs every dist/OS-ARCH/outrigger that has been built. `make release` sets these:
#   VERSION      the workspace's version
#   REGISTRY     where the chart and the install files expect the images
#   REPOSITORY   the address of the source, for the krew manifest's downloads and the alerts' runbook links
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."

die() { echo "release.sh: $*" >&2; exit 1; }

PATH=$PWD/.tools/bin:$PATH
placeholder=https://git.example.com/platform/outrigger
repository=${REPOSITORY:-$placeholder}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/out"

sha256() { openssl dgst -sha256 -r "$1" | cut -d' ' -f1; }

# Points the manifests on standard input at the registry and the repository of this release.
localise() {
  sed -e "s|localhost/outrigger|$REGISTRY|" -e "s|$placeholder/blob/main|$repository/blob/v$VERSION|"
}

# Packs each of the CLI's binaries, and lists it in the krew manifest.
cli() {
  local binaries=(dist/*-*/outrigger{,.exe}) binary platform name archive krew=$work/out/outrigger.krew.yaml found=
  cat >"$krew" <<EOF
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: outrigger
spec:
  version: v$VERSION
  homepage: $repository
  shortDescription: Find and explain what is stuck in a cluster
  description: |
    Checks a cluster, a fleet or a must-gather for stuck deletions, stuck OLM
    Subscriptions, hung compliance scans, leftover Jobs and NetworkPolicies
    that have drifted. Each finding says how to fix it.
  platforms:
EOF
  for binary in "${binaries[@]}"; do
    platform=$(basename "$(dirname "$binary")") name=$(basename "$binary") found=1
    archive=outrigger-$VERSION-$platform.tar.gz
    mkdir "$work/$platform"
    install -m 755 "$binary" "$work/$platform"
    install -m 644 LICENSE "$work/$platform"
    tar -czf "$work/out/$archive" --owner=0 --group=0 --numeric-owner -C "$work/$platform" "$name" LICENSE
    cat >>"$krew" <<EOF
  - selector:
      matchLabels: {os: ${platform%-*}, arch: ${platform#*-}}
    uri: $repository/releases/download/v$VERSION/$archive
    sha256: "$(sha256 "$work/out/$archive")"
    bin: $name
EOF
  done
  [[ -n $found ]] || die "there is no dist/OS-ARCH/outrigger; run: hack/binaries.sh amd64 outrigger"
}

chart() {
  cp -R charts/outrigger "$work/chart"
  cp LICENSE "$work/chart"
  localise <charts/outrigger/values.yaml >"$work/chart/values.yaml"
  helm package "$work/chart" --destination "$work/out" >/dev/null
  [[ -f $work/out/outrigger-$VERSION.tgz ]] || die "the version in charts/outrigger/Chart.yaml is not $VERSION"
}

cli
chart
for controller in "$@"; do
  # outrigger.yaml is the name of the CLI's settings.
  kustomize build "kustomize/overlays/$controller" | localise >"$work/out/${controller/#outrigger/outrigger-serve}.yaml"
done
SYFT_CHECK_FOR_APP_UPDATE=false syft scan --quiet file:Cargo.lock --source-name outrigger --source-version "$VERSION" \
  --output "spdx-json=$work/out/outrigger-$VERSION.spdx.json"

for file in "$work"/out/*; do echo "$(sha256 "$file")  ${file##*/}"; done >dist/SHA256SUMS
mv "$work"/out/* dist
cut -d' ' -f3 dist/SHA256SUMS | sed 's|^|dist/|'
echo dist/SHA256SUMS
[[ -n ${REPOSITORY:-} ]] || echo "REPOSITORY is not set, so the krew manifest and the runbook links name $placeholder." >&2

# Builds, signs and publishes a release when a tag such as v0.2.0 is pushed.
# The images and the chart go to the repository's packages, and the files of `make release` to a GitHub release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  TOOLS_SOURCE: release

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
    - uses: actions/checkout@v5
      with: {persist-credentials: false}
    - name: Check that the tag is the workspace's version
      run: grep --line-regexp --fixed-strings "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml

  ci:
    needs: version
    uses: ./.github/workflows/ci.yaml

  linux:
    needs: version
    strategy:
      matrix:
        include:
        - {arch: amd64, runner: ubuntu-24.04}
        - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    env:
      ARCH: ${{ matrix.arch }}
    steps:
    - uses: actions/checkout@v5
      with: {persist-credentials: false}
    - uses: ./.github/actions/rust
    - run: hack/binaries.sh "$ARCH" job-ttl-ctl netpol-ctl olm-csv-ctl scan-status-ctl finalizer-guard
    - run: hack/binaries.sh "$ARCH" outrigger
    - name: Check that each binary starts
      run: for binary in "dist/linux-$ARCH"/*; do "$binary" --version; done
    - uses: actions/upload-artifact@v4
      with:
        name: linux-${{ matrix.arch }}
        path: dist/linux-${{ matrix.arch }}

  cli:
    needs: version
    strategy:
      matrix:
        include:
        - {platform: darwin-amd64, runner: macos-15-intel, binary: outrigger}
        - {platform: darwin-arm64, runner: macos-15, binary: outrigger}
        - {platform: windows-amd64, runner: windows-2025, binary: outrigger.exe}
    runs-on: ${{ matrix.runner }}
    steps:
    - uses: actions/checkout@v5
      with: {persist-credentials: false}
    - uses: ./.github/actions/rust
    - run: cargo run --locked --release --package outrigger -- --version
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ matrix.platform }}
        path: target/release/${{ matrix.binary }}

  publish:
    needs: [ci, linux, cli]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
      # cosign signs with the workflow's own identity, so there is no key to keep.
      id-token: write
    env:
      BUILDER: buildah
      GH_TOKEN: ${{ github.token }}
    steps:
    - uses: actions/checkout@v5
      with: {persist-credentials: false}
    - uses: actions/download-artifact@v5
      with: {path: dist}
    - uses: sigstore/cosign-installer@v4.0.0
    - name: Build the release's files
      run: |
        # Artifacts lose their modes, and an image's name must be in lower case.
        chmod +x dist/*/*
        registry=ghcr.io/${GITHUB_REPOSITORY,,}
        echo "IMAGES=$registry" >>"$GITHUB_ENV"
        make release PREBUILT=1 REGISTRY="$registry" REPOSITORY="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
    - name: Push and sign the images and the chart
      run: |
        version=${GITHUB_REF_NAME#v}
        for client in buildah docker ".tools/bin/helm registry"; do
          $client login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
        done
        make push-multiarch PREBUILT=1 REGISTRY="$IMAGES" REPOSITORY="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
        .tools/bin/helm push "dist/outrigger-$version.tgz" "oci://$IMAGES/charts"
        for name in job-ttl-ctl netpol-ctl olm-csv-ctl scan-status-ctl finalizer-guard outrigger charts/outrigger; do
          digest=$(skopeo inspect --raw "docker://$IMAGES/$name:$version" | sha256sum | cut -d' ' -f1)
          cosign sign --yes --recursive "$IMAGES/$name@sha256:$digest"
        done
    - name: Sign the checksums, and publish the release
      working-directory: dist
      run: |
        cosign sign-blob --yes --bundle SHA256SUMS.sigstore.json SHA256SUMS
        mapfile -t files < <(cut -d' ' -f3 SHA256SUMS)
        prerelease=false
        if [[ ${GITHUB_REF_NAME%%+*} == *-* ]]; then prerelease=true; fi
        gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$prerelease" \
          "${files[@]}" SHA256SUMS SHA256SUMS.sigstore.json

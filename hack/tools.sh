#!/usr/bin/env bash
# tools.sh             puts the pinned control plane, kubectl, kustomize and helm in .tools/bin
# tools.sh PROGRAM...  puts only these there: helm, syft, actionlint or cargo-deny
#
#   K8S            another Kubernetes version, such as 1.29, which goes in .tools/1.29/bin
#   TOOLS_DIR      where to put them instead
#   TOOLS_SOURCE   conda or release; by default conda if micromamba or conda is on PATH
#   KUBERNETES_URL, ETCD_URL, KUSTOMIZE_URL, HELM_URL   mirrors of the release downloads
set -euo pipefail

case ${K8S:-1.34} in
  1.25) kubernetes=1.25.3 ;;
  1.29) kubernetes=1.29.4 ;;
  1.30) kubernetes=1.30.3 ;;
  1.31) kubernetes=1.31.4 ;;
  1.32) kubernetes=1.32.3 ;;
  1.33) kubernetes=1.33.4 ;;
  1.34) kubernetes=1.34.3 ;;
  1.*.*) kubernetes=$K8S ;;
  *) echo "tools.sh: K8S is 1.25, one of 1.29 to 1.34, or a full version such as 1.28.15" >&2; exit 1 ;;
esac
kustomize=5.8.1
# The newest etcd that conda-forge has, and the one that this Kubernetes release is tested with.
conda_etcd=3.4.16
release_etcd=3.6.5
helm=4.2.0
syft=1.44.0
actionlint=1.7.12
cargo_deny=0.19.0

dir=${TOOLS_DIR:-$(cd "$(dirname "$0")/.." && pwd)/.tools${K8S:+/$K8S}}
pins="$kubernetes $kustomize $conda_etcd $release_etcd etcdctl"
kubernetes_binaries=(kube-apiserver kube-controller-manager kube-scheduler kubelet kubectl)
conda=$(command -v micromamba || command -v conda || true)

die() { echo "tools.sh: $*" >&2; exit 1; }

default_source=release
[[ -z $conda ]] || default_source=conda
source=${TOOLS_SOURCE:-$default_source}
[[ $source == conda || $source == release ]] || die "TOOLS_SOURCE is conda or release"

# conda_create FOLDER PACKAGE...
conda_create() {
  [[ -n $conda ]] || die "neither micromamba nor conda is on PATH; set TOOLS_SOURCE=release"
  "$conda" create --yes --quiet --prefix "$dir/$1" --override-channels --channel conda-forge "${@:2}" >&2
}

control_plane_from_conda() {
  conda_create conda "kubernetes-server=$kubernetes" "kubernetes-client=$kubernetes" "etcd=$conda_etcd" "kustomize=$kustomize"
  for name in "${kubernetes_binaries[@]}" etcd etcdctl kustomize; do
    ln -s "../conda/bin/$name" "$dir/bin/$name"
  done
  # In this version, etcdctl still restores snapshots itself.
  ln -s etcdctl "$dir/bin/etcdutl"
}

# fetch FILE_URL CHECKSUMS_URL: leaves the file in $dir/download, once it matches its published SHA-256.
fetch() {
  local name=${1##*/} expected actual
  curl --fail --silent --show-error --location --retry 3 --output "$dir/download/$name" "$1" || die "cannot download $1"
  expected=$(curl --fail --silent --show-error --location --retry 3 "$2" |
    awk -v name="$name" 'NF == 1 || $2 == name || $2 == "*" name { print $1 }') || die "cannot download $2"
  actual=$(openssl dgst -sha256 -r "$dir/download/$name" | cut -d' ' -f1)
  [[ $actual == "$expected" ]] || die "$name has the SHA-256 $actual, but $2 says ${expected:-nothing of it}"
}

# Sets $arch, and makes the folder for downloads.
prepare_download() {
  [[ $(uname -s) == Linux ]] || die "the release downloads are for Linux only; install micromamba, or use a Linux VM"
  case $(uname -m) in
    x86_64) arch=amd64 ;;
    aarch64) arch=arm64 ;;
    *) die "no release downloads are known for $(uname -m)" ;;
  esac
  mkdir -p "$dir/download"
}

control_plane_from_release() {
  local url archive
  prepare_download

  url=${KUBERNETES_URL:-https://dl.k8s.io/release}/v$kubernetes/bin/linux/$arch
  for name in "${kubernetes_binaries[@]}"; do
    fetch "$url/$name" "$url/$name.sha256"
    install "$dir/download/$name" "$dir/bin/$name"
  done

  url=${ETCD_URL:-https://github.com/etcd-io/etcd/releases/download}/v$release_etcd
  archive=etcd-v$release_etcd-linux-$arch
  fetch "$url/$archive.tar.gz" "$url/SHA256SUMS"
  tar -xzf "$dir/download/$archive.tar.gz" -C "$dir/bin" --strip-components 1 "$archive"/{etcd,etcdctl,etcdutl}

  url=${KUSTOMIZE_URL:-https://github.com/kubernetes-sigs/kustomize/releases/download}/kustomize/v$kustomize
  archive=kustomize_v${kustomize}_linux_$arch.tar.gz
  fetch "$url/$archive" "$url/checksums.txt"
  tar -xzf "$dir/download/$archive" -C "$dir/bin" kustomize

  rm -r "$dir/download"
}

install_control_plane() {
  [[ -f $dir/pins && $(<"$dir/pins") == "$pins" ]] && return
  echo "Getting Kubernetes $kubernetes, etcd and kustomize into $dir" >&2
  rm -rf "${dir:?}"/{pins,bin,conda,download,programs}
  mkdir -p "$dir/bin"
  "control_plane_from_$source"
  # Written last, so that a run that broke off starts over.
  echo "$pins" >"$dir/pins"
}

# program_from_release NAME VERSION FOLDER
program_from_release() {
  local url archive checksums member=$1 github=https://github.com
  prepare_download
  case $1 in
    helm)
      url=${HELM_URL:-https://get.helm.sh} archive=helm-v$2-linux-$arch.tar.gz
      checksums=$archive.sha256sum member=linux-$arch/helm ;;
    syft | actionlint)
      if [[ $1 == syft ]]; then url=$github/anchore/syft; else url=$github/rhysd/actionlint; fi
      url+=/releases/download/v$2 archive=$1_$2_linux_$arch.tar.gz checksums=$1_$2_checksums.txt ;;
    cargo-deny)
      url=$github/EmbarkStudios/cargo-deny/releases/download/$2 member=$1-$2-$(uname -m)-unknown-linux-musl/$1
      archive=${member%/*}.tar.gz checksums=${member%/*}.tar.gz.sha256 ;;
  esac
  fetch "$url/$archive" "$url/$checksums"
  tar -xzf "$dir/download/$archive" -C "$dir/download" "$member"
  install -D "$dir/download/$member" "$dir/$3/bin/$1"
  rm -r "$dir/download"
}

# Each program has a folder that is named for its version, so that a new pin leaves the control plane alone.
install_program() {
  local version package=$1
  case $1 in
    helm) version=$helm package=kubernetes-helm ;;
    syft) version=$syft ;;
    actionlint) version=$actionlint ;;
    cargo-deny) version=$cargo_deny ;;
    *) die "$1 is not one of helm, syft, actionlint and cargo-deny" ;;
  esac
  local folder=programs/$1-$version
  [[ $dir/bin/$1 -ef $dir/$folder/bin/$1 ]] && return
  echo "Getting $1 $version into $dir" >&2
  rm -rf "${dir:?}/$folder"
  mkdir -p "$dir/bin"
  if [[ $source == conda ]]; then conda_create "$folder" "$package=$version"; else program_from_release "$1" "$version" "$folder"; fi
  ln -sf "../$folder/bin/$1" "$dir/bin/$1"
}

(($#)) || install_control_plane
for program in "${@:-helm}"; do install_program "$program"; done

#!/usr/bin/env bash
# image.sh build CONTROLLER IMAGE ARCHIVE       builds an image, and saves it as a docker archive
# image.sh push IMAGE
# image.sh push-list CONTROLLER IMAGE ARCH...   builds an image from each dist/linux-ARCH/CONTROLLER, and pushes
#                                               them under the manifest list IMAGE
#
# BUILDER is docker, podman or buildah; by default the first that works. STAGE is the Dockerfile's target.
set -euo pipefail
cd "$(dirname "$0")/.."

die() { echo "image.sh: $*" >&2; exit 1; }

find_builder() {
  local candidate
  for candidate in docker podman buildah; do
    if "$candidate" info >/dev/null 2>&1; then echo "$candidate"; return; fi
  done
  die "none of docker, podman and buildah works here; install one, or set BUILDER"
}
builder=${BUILDER:-$(find_builder)}

# build CONTROLLER IMAGE VERSION ARCHIVE [OPTION...]
build() {
  local controller=$1 image=$2 archive=$4 size gzipped
  local options=(
    --target "${STAGE:-prebuilt}" --tag "$image"
    --build-arg "CONTROLLER=$controller"
    --build-arg "DESCRIPTION=$(sed -n 's/^description = "\(.*\)"/\1/p' "$controller/Cargo.toml" 2>/dev/null)"
    --build-arg "VERSION=$3"
    --build-arg "REVISION=$(git rev-parse HEAD 2>/dev/null || true)"
    --build-arg "SOURCE=${REPOSITORY:-}"
    "${@:5}"
  )
  mkdir -p "$(dirname "$archive")"
  rm -f "$archive"
  if [[ $builder == buildah ]]; then
    buildah bud --quiet --isolation chroot "${options[@]}" . >/dev/null
    buildah push --quiet "$image" "docker-archive:$archive:$image"
  else
    "$builder" build --quiet "${options[@]}" . >/dev/null
    "$builder" save --output "$archive" "$image"
  fi

  size=$(wc -c <"$archive") gzipped=$(gzip -c "$archive" | wc -c)
  echo "$image: $archive, $((size / 1000)) kB, $((gzipped / 1000)) kB gzipped"
  # The limit is for controllers. The CLI has all their rules, and the operator of the tests is not shipped.
  [[ -d $controller && $controller != outrigger ]] || return 0
  ((size <= 7000000 && gzipped <= 3500000)) || die "$image is over the limit of 7 MB, or of 3.5 MB gzipped"
}

# push_list CONTROLLER IMAGE ARCH...
push_list() {
  local controller=$1 list=$2 arch image images=()
  for arch in "${@:3}"; do
    STAGE=prebuilt build "$controller" "$list-$arch" "${list##*:}" "dist/linux-$arch/$controller.tar" \
      --platform "linux/$arch" --build-arg "BINARIES=dist/linux-$arch"
    images+=("$list-$arch")
  done

  if [[ $builder == docker ]]; then
    # docker makes a list only of images that the registry already has.
    for image in "${images[@]}"; do docker push --quiet "$image"; done
    docker buildx imagetools create --tag "$list" "${images[@]}"
    return
  fi
  # The local list has a name of its own, because `make images` may have given IMAGE to a single image.
  local scratch=localhost/outrigger-list-$$
  "$builder" manifest create "$scratch" >/dev/null
  for image in "${images[@]}"; do "$builder" manifest add "$scratch" "containers-storage:$image" >/dev/null; done
  "$builder" manifest push --quiet --all --rm "$scratch" "docker://$list" >/dev/null
  echo "$list: pushed for ${*:3}"
}

case ${1:-} in
  build) build "$2" "$3" "${3##*:}" "$4" ;;
  push) "$builder" push "$2" ;;
  push-list) push_list "${@:2}" ;;
  *) die "the command is build, push or push-list" ;;
esac

#!/usr/bin/env bash
# api-tests.sh [CRATE]   runs the tests that need a control plane
#
# cargo runs one test binary after another. These mostly wait for their API server, so two run at a time.
set -euo pipefail
cd "$(dirname "$0")/.."

# Always the whole workspace, because one crate alone would rebuild the dependencies with other features.
binaries=$(cargo test --locked --workspace --test api_server --no-run --message-format=json-render-diagnostics |
  sed -n 's|.*"manifest_path":"[^"]*/\([^/"]*\)/Cargo.toml".*"executable":"\([^"]*/api_server-[^"]*\)".*|\1\n\2|p' |
  paste - - | grep "^${1:-[a-z-]*}	" | sort) || { echo "api-tests.sh: found no tests to run${1:+ in $1}" >&2; exit 1; }

# Each binary's output is held back until it ends, so that the two do not mix.
# shellcheck disable=SC2016
tr '\t\n' '\0\0' <<<"$binaries" | xargs -0 -n 2 -P 2 bash -c '
  cd "$0" && output=$("$1" 2>&1)
  status=$?
  printf "%s\n" "== $0" "$output"
  exit $((status != 0))'

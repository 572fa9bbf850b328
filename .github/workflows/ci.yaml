name: CI

on:
  push:
    branches: [main]
  pull_request:
  # The release workflow runs these jobs first.
  workflow_call:

permissions:
  contents: read

env:
  TOOLS_SOURCE: release

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
    - uses: actions/checkout@v5
      with: {persist-credentials: false}
    - uses: ./.github/actions/rust
    - run: .ci/run

  audit:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
    - uses: actions/checkout@v5
      with: {persist-credentials: false}
    - uses: ./.github/actions/rust
    - run: make audit package

  # Only a release build uses the linker script, and only an image is checked against the size limit. This one is the largest.
  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
    - uses: actions/checkout@v5
      with: {persist-credentials: false}
    - uses: ./.github/actions/rust
    - run: make image-finalizer-guard
    - run: dist/finalizer-guard --version

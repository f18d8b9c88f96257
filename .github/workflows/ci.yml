# The commands of .ci/run, on the system that they are written for.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --init --shm-size=2g
    timeout-minutes: 90
    env:
      # The corpus is not public. With CI set, its tests would fail for lack of it, and not skip.
      CI: ""
    steps:
      - run: apt-get update -qq && apt-get install -qq --yes --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v4
      - run: make test
      - run: make lint
      - run: make sanitize
      - run: make test-aarch64

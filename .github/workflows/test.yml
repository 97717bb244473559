name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tox:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-latest, python: "3.10", environments: "py3,lowest,lint,types" }
          - { system: ubuntu-latest, python: "3.x", environments: "py3" }
          - { system: windows-latest, python: "3.12", environments: "py3" }
          - { system: macos-latest, python: "3.12", environments: "py3" }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install tox
      - run: tox -e "${{ matrix.environments }}"

  container:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    env:
      DAEDRA_HTTP_TOKEN: only-for-this-job
    steps:
      - uses: actions/checkout@v4
      - name: Build the image, and wait until it is healthy
        run: docker compose --file deploy/compose.yaml up --build --wait --wait-timeout 120 daedra
      - name: Check that it does not run as root
        run: docker compose --file deploy/compose.yaml exec -T daedra python -c "import os; assert os.getuid() != 0"

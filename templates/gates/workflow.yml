# Runs .flow/gates.sh. Edit it freely: `flowrail update` keeps your edits.
name: Gates

on:
  pull_request:
  push:
    branches: [main, master]

permissions:
  contents: read

jobs:
  gates:
    runs-on: ubuntu-latest
    env:
      # <script>
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0, persist-credentials: false }
      # <setup>
      # Flow is not on PyPI, so it is never installed by its name.
      - name: Install Flow
        env:
          SOURCE: ${{ vars.FLOWRAIL_SOURCE }}
        run: pipx install "${SOURCE:?Set the repository variable FLOWRAIL_SOURCE to git+URL@COMMIT of Flow}"
      - name: Install the project
        run: sh "$GATES" install
      - name: Run the gates
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
        run: sh "$GATES" ci "$BASE"

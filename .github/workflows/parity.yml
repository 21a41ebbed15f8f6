# A suite spread over machines: adapters by shards, merged into one report and compared with main.
name: Parity

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - run: cargo build --release --locked --package lantern-cli
      - uses: actions/upload-artifact@v4
        with:
          name: lantern
          path: target/release/lantern
          retention-days: 1

  shard:
    needs: build
    # The image has Chrome, and so SwiftShader.
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        adapter: [lavapipe, swiftshader]
        shard: [1, 2, 3]
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: lantern
      - run: chmod +x lantern && ./lantern setup
      - run: ./lantern run --adapter ${{ matrix.adapter }} --shard ${{ matrix.shard }}/3 --out shard
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.adapter }}-${{ matrix.shard }}
          path: shard
          overwrite: true
          retention-days: 1

  report:
    needs: [build, shard]
    # A shard that failed is when the report matters most.
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      actions: read
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: lantern
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          path: shards
      # The last run that passed, so that a regression on main goes on being reported as one.
      - name: Get the baseline from main
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
        run: |
          last=$(gh run list --workflow parity.yml --branch main --event push --status success \
            --limit 1 --json databaseId --jq '.[].databaseId')
          if [ -z "$last" ] || ! gh run download "$last" --name report --dir baseline; then
            echo "::notice::main has no report to compare with"
          fi
      - name: Merge the shards
        run: |
          chmod +x lantern
          baseline=()
          if [ -f baseline/report.json ]; then baseline=(--baseline baseline); fi
          ./lantern report shards/* --adapter lavapipe,swiftshader --out report "${baseline[@]}"
      - if: ${{ !cancelled() }}
        run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: report
          overwrite: true

# Searches in shards (properties, fuzzing and simulated chaos), and merges them
# into the artifact "report". The merge gives the verdict.
name: search

on:
  workflow_call:
    inputs:
      budget:
        description: How long each shard searches. A job may last six hours.
        type: string
        required: true
      baseline:
        description: The tag of a release whose report.json to compare with.
        type: string
        default: ""

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 330
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    env:
      BUDGET: ${{ inputs.budget }}
      BASELINE: ${{ inputs.baseline }}
      SHARD: ${{ strategy.job-index }}/${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          check-latest: true
      - run: go install ./cmd/runner
      - uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/fuzz
          key: fuzz-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: fuzz-${{ matrix.shard }}-
      - name: Fetch the baseline
        if: inputs.baseline != ''
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release download "$BASELINE" --pattern report.json --dir "$RUNNER_TEMP/baseline"
      - name: Search
        run: |
          runner check --budget "$BUDGET" --seed "$GITHUB_RUN_ID" --shard "$SHARD" \
            --fuzz-cache "$RUNNER_TEMP/fuzz" --out "$RUNNER_TEMP/out" \
            ${BASELINE:+--baseline "$RUNNER_TEMP/baseline/report.json"}
      - name: Gather the scenarios that it saved
        if: ${{ !cancelled() }}
        run: git ls-files -z --others --exclude-standard | xargs -0 -r cp --parents -t "$RUNNER_TEMP/out"
      # Kept after a violation too, which actions/cache alone would not do.
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() }}
        with:
          path: ${{ runner.temp }}/fuzz
          key: fuzz-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/out
          overwrite: true

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      BASELINE: ${{ inputs.baseline }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          check-latest: true
      - run: go install ./cmd/runner
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: shards
      - name: Fetch the baseline
        if: inputs.baseline != ''
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release download "$BASELINE" --pattern report.json --dir baseline
      - run: runner report merge shards/*/report.json --out merged ${BASELINE:+--baseline baseline/report.json}
      - if: ${{ !cancelled() && hashFiles('merged/report.md') != '' }}
        run: cat merged/report.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: report
          path: merged
          overwrite: true

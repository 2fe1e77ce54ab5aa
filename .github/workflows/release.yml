# Attaches the report to a release, compared with the last release that has one.
name: release report

on:
  release:
    types: [published]

permissions:
  contents: read

env:
  GH_TOKEN: ${{ github.token }}
  GH_REPO: ${{ github.repository }}
  TAG: ${{ github.event.release.tag_name }}

jobs:
  previous:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    outputs:
      tag: ${{ steps.find.outputs.tag }}
    steps:
      - id: find
        run: |
          tag=$(gh api "repos/$GH_REPO/releases" \
            --jq 'map(select(.tag_name != env.TAG and any(.assets[]; .name == "report.json")))[0].tag_name // ""')
          echo "tag=$tag" >>"$GITHUB_OUTPUT"

  search:
    needs: previous
    uses: ./.github/workflows/search.yml
    with:
      budget: 30m
      baseline: ${{ needs.previous.outputs.tag }}

  # A report with a violation is attached too.
  attach:
    needs: search
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: report
      - run: gh release upload "$TAG" report.html report.md report.json --clobber

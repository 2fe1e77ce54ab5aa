name: nightly

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  search:
    uses: ./.github/workflows/search.yml
    with:
      budget: 4h

  cluster:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: k8s
          create-args: --channel conda-forge kubernetes-server=1.34.3 etcd=3.4.16
      - name: Run chaos on a real control plane
        env:
          SHAKEDOWN_REQUIRE_CLUSTER: "1"
        run: |
          export KUBEBUILDER_ASSETS="$MAMBA_ROOT_PREFIX/envs/k8s/bin"
          GOBIN="$KUBEBUILDER_ASSETS" go install sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0
          go test -v -p 1 -count 1 -timeout 45m -run '^TestRealCluster' ./chaos/kube ./chaos/mesh ./deploy

  newcomer:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Start from nothing, with the oldest client-go too
        run: SHAKEDOWN_OLDEST=1 .ci/journey

# The command, with Go and the module to search: runner check compiles tests.
# From the root of the repository:
#
#   docker build -f deploy/Dockerfile -t shakedown:nightly .
FROM golang:1.26

RUN useradd --uid 65532 --create-home shakedown && install -d -o shakedown /src
USER 65532
ENV GOPATH=/home/shakedown/go GOCACHE=/home/shakedown/cache GOTOOLCHAIN=local
ENV PATH=$GOPATH/bin:$PATH
WORKDIR /src

COPY --chown=65532 go.mod go.sum ./
RUN go mod download
# With .git, so that each report names its commit. Build from a clean clone.
COPY --chown=65532 . .
# Compiling the tests here spares each shard minutes of it.
RUN go install ./cmd/runner && GOFLAGS="$(runner flags)" go test -run '^$' ./...

ENTRYPOINT ["runner"]

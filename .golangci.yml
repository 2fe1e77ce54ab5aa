version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    errcheck:
      # A message that cannot be printed has nowhere to be reported.
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      # Methods that only satisfy an interface need no comment of their own.
      - comments

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  # With more, the linter reads one package's export data, which adds names to the scopes of its
  # imports, while it analyses another that reads them. Now and then that ends it with a fatal error.
  concurrency: 1
  allow-parallel-runners: true

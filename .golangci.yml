version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - unconvert
  settings:
    staticcheck:
      # SA1019: a drop-in implements and tests upstream's deprecated API.
      # ST1005: error texts are upstream's, capitals included.
      checks: ["all", "-SA1019", "-ST1000", "-ST1003", "-ST1005", "-QF1008"]
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt

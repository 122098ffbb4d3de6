# Sourced by test.sh and lint.sh, so that all their builds share Go's cache.
#
# With -trimpath the cache goes by content and not by folder, so what a swap leaves unchanged is
# compiled once for all swapped modules. Debug information and go vet only cost time here:
# golangci-lint runs vet's checks.
export GOFLAGS="-trimpath -gcflags=all=-dwarf=false -vet=off $(go env GOFLAGS)"

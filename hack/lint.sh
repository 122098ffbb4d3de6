#!/usr/bin/env bash
# Runs gofmt and golangci-lint on all Go code, for every release and interface set.
set -euo pipefail
cd "$(dirname "$0")/.."
source hack/env.sh

version=2.15.0
tools=${XDG_CACHE_HOME:-$HOME/.cache}/reinform-test/lint
export PATH=$tools:$PATH
if [[ $(golangci-lint version --short 2>/dev/null) != "$version" ]]; then
	GOBIN=$tools go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
fi

unformatted=$(gofmt -l .)
if [[ -n $unformatted ]]; then
	printf 'gofmt would change:\n%s\n' "$unformatted" >&2
	exit 1
fi

config=$PWD/.golangci.yml
lint() { golangci-lint run --config "$config" --allow-parallel-runners "$@"; }

lint ./...
for tags in before_v36,before_v37 before_v37,reinform_upstream_interfaces since_v38; do
	lint --build-tags "$tags" ./cache/... ./listwatch ./pager ./reflector ./internal/compat
done
(cd test && lint ./...)

# This example is a module of its own, and compiles only once it is swapped.
# The folder is the same each time, because golangci-lint's cache goes by folder.
example=$tools/example
GOBIN=$tools go install ./hack/reinform
rm -rf "$example"
cp -R test/examples/controllerruntime "$example"
(cd "$example" && reinform swap >/dev/null && lint ./...)

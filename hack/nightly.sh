#!/usr/bin/env bash
# Runs what is too slow or too random for every change: fresh seeds, the fuzzers and the full benchmarks.
set -euo pipefail
cd "$(dirname "$0")/.."
source hack/env.sh

seed=${SEED:-$(date +%s)}
echo "To repeat this run: SEED=$seed $0"
go test -C test -count=1 -timeout 60m ./differential -histories "${HISTORIES:-50000}" -rapid.seed "$seed"
go test -count=1 ./cache -rapid.seed "$seed" -rapid.checks "${CHECKS:-2000}"

for package in ./internal/decode ./hack/internal/compose ./hack/internal/directive; do
	for target in $(go test -list '^Fuzz' "$package" | grep '^Fuzz'); do
		go test "$package" -run '^$' -fuzz "^$target\$" -fuzztime "${FUZZ_FOR:-5m}"
	done
done

go run -C test ./soak -duration "${SOAK_FOR:-15m}" -seed "$seed"
go run -C test ./bench/compare "$@"

#!/usr/bin/env bash
# Runs all the tests, or the stages that are named.
set -uo pipefail
cd "$(dirname "$0")/.."
source hack/env.sh

# The two lanes run side by side: the first mostly computes, and the second mostly waits.
computing=(unit helpers differential releases api swap bench)
waiting=(suites servers programs examples)

# Many of these tests run other programs, which Go's cache of results knows nothing of.
t() { go test -count=1 -timeout 60m "$@"; }
in_test() { go test -C test -count=1 -timeout 60m "$@"; }

stage_unit() {
	go build ./... && t -race ./... && t -tags reinform_upstream_interfaces ./cache
}

stage_helpers() { in_test -race ./internal/... ./bench/... ./sharing; }

stage_differential() { in_test -race ./differential/... && in_test ./faults; }

stage_releases() {
	local packages=(./differential/... example.com/reinform/{cache/...,reflector,pager,listwatch,internal/decode})
	in_test -modfile releases/v0.35.mod -tags before_v36,before_v37 "${packages[@]}" &&
		in_test -modfile releases/v0.36.mod -tags before_v37 "${packages[@]}" &&
		GOTOOLCHAIN=go1.27.3 in_test -modfile releases/v0.38.mod -tags since_v38 "${packages[@]}"
}

stage_api() { in_test ./apicheck; }

stage_swap() { in_test -race ./swap; }

stage_bench() { go run -C test ./bench/compare -short; }

stage_suites() {
	use_server 1.34.3 && in_test ./suites
}

stage_servers() {
	local version
	for version in 1.30.3 1.34.3; do
		use_server "$version" && in_test -race ./e2e && in_test ./decoding || return
	done
}

stage_programs() {
	go run -C test ./demo && go run -C test ./soak -duration 30s && in_test -race ./demo ./soak ./outage
}

# With -race, the last two would compile controller-runtime once more, for several minutes.
stage_examples() { in_test -race ./examples/multitenant && in_test ./examples && in_test ./tuning; }

use_server() {
	if KUBEBUILDER_ASSETS=$(hack/install-servers.sh "$1"); then
		export KUBEBUILDER_ASSETS
	elif [[ ${REINFORM_REQUIRE_SERVERS:-} == 1 ]]; then
		return 1
	else
		unset KUBEBUILDER_ASSETS
		echo "SKIPPED: the tests that need kube-apiserver $1, which could not be installed"
	fi
}

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

# lane runs stages in turn, and prints the output of each when it ends.
lane() {
	local stage began result
	for stage; do
		began=$SECONDS result=ok
		("stage_$stage") >"$logs/$stage" 2>&1 || result=FAILED
		echo "$stage: $result in $((SECONDS - began)) s" | tee -a "$logs/summary" | cat - "$logs/$stage" | sed '1s/^/=== /'
	done
}

for stage; do
	if ! declare -F "stage_$stage" >/dev/null; then
		echo "test.sh: no stage '$stage'; there are: ${computing[*]} ${waiting[*]}" >&2
		exit 2
	fi
done

if (($#)); then
	expected=$#
	lane "$@"
else
	expected=$((${#computing[@]} + ${#waiting[@]}))
	echo "Running $expected stages. Each prints its output when it ends."
	# A pipeline, unlike a background job, lets Ctrl-C reach both lanes.
	{ lane "${waiting[@]}" >&3 | lane "${computing[@]}"; } 3>&1
fi

echo "=== summary"
cat "$logs/summary"
[[ $(grep -c ': ok in ' "$logs/summary") == "$expected" ]]

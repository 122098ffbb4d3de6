#!/usr/bin/env bash
# Installs the servers that test/e2e and test/suites run, into the user's cache folder.
set -euo pipefail

supported=(1.30.3 1.34.3)
# Reads from the API server's watch cache need a newer etcd than the packaged one.
etcd_module=go.etcd.io/etcd/server/v3
etcd_version=v3.6.17

usage() {
	cat <<EOT
Usage: $0 [VERSION...]

Installs kube-apiserver VERSION (default: ${supported[*]}) and etcd $etcd_version, unless they
are there already. Prints the value for KUBEBUILDER_ASSETS, one line for each version:

    export KUBEBUILDER_ASSETS="\$($0 ${supported[1]})"
EOT
}

say() { echo "install-servers: $*" >&2; }

die() {
	say "$@"
	exit 1
}

need() { command -v "$1" >/dev/null || die "$1 is not on PATH; it is needed to $2"; }

# The folder that Go's os.UserCacheDir names.
cache_dir() {
	case $(uname -s) in
	Darwin) echo "$HOME/Library/Caches" ;;
	*) echo "${XDG_CACHE_HOME:-$HOME/.cache}" ;;
	esac
}

# etcd's go.mod has replace directives, which "go install" refuses, so a scratch module builds it.
install_etcd() {
	say "building etcd $etcd_version (a few minutes)"
	mkdir "$scratch/etcd"
	(
		cd "$scratch/etcd"
		export GOWORK=off
		go mod init etcd-build
		go get "$etcd_module@$etcd_version"
		go build -mod=mod -buildvcs=false -o etcd "$etcd_module"
	) >"$scratch/log" 2>&1 || die "cannot build etcd: $(tail -n 20 "$scratch/log")"
	mv "$scratch/etcd/etcd" "$etcd"
}

install_apiserver() {
	local version=$1 prefix=$root/conda-$1
	say "installing kube-apiserver $version from conda-forge"
	rm -rf "$prefix" # left by an interrupted run
	micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge \
		"kubernetes-server==$version" >"$scratch/log" 2>&1 ||
		die "cannot install kubernetes-server $version: $(tail -n 20 "$scratch/log")"
	[[ $("$prefix/bin/kube-apiserver" --version) == *"v$version"* ]] ||
		die "$prefix/bin/kube-apiserver does not report version $version"
	ln -sf "../conda-$version/bin/kube-apiserver" "$root/$version/kube-apiserver"
}

case ${1:-} in
-h | --help)
	usage
	exit
	;;
'') set -- "${supported[@]}" ;;
esac

root=$(cache_dir)/reinform-test/servers
etcd=$root/etcd-$etcd_version

for version; do
	[[ " ${supported[*]} " == *" $version "* ]] ||
		die "unknown version \"$version\"; the supported ones are ${supported[*]}"
	[[ -x $root/$version/kube-apiserver ]] ||
		need micromamba "install kube-apiserver from conda-forge. Install it, or set KUBEBUILDER_ASSETS to a folder with your own kube-apiserver and etcd"
done
[[ -x $etcd ]] || need go "build etcd"

mkdir -p "$root"
scratch=$(mktemp -d "$root/scratch.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

[[ -x $etcd ]] || install_etcd
for version; do
	mkdir -p "$root/$version"
	[[ -x $root/$version/kube-apiserver ]] || install_apiserver "$version"
	[[ $root/$version/etcd -ef $etcd ]] || ln -sf "../etcd-$etcd_version" "$root/$version/etcd"
	echo "$root/$version"
done

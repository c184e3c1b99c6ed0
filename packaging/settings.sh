# What build.sh and check.sh agree on.
# shellcheck shell=bash disable=SC2034

mkdir -p "${CARGO_TARGET_DIR:=target}"
CARGO_TARGET_DIR=$(cd "$CARGO_TARGET_DIR" && pwd)
export CARGO_TARGET_DIR
dist=$CARGO_TARGET_DIR/dist

version=$(cargo pkgid | sed 's/.*[#@]//')
# A static glibc would still load the host's libraries to look up users and hosts.
target=${TARGET:-$(rustc --print host-tuple | sed 's/-linux-gnu$/-linux-musl/')}
release=clawdoctor-$version-$target
exe=
[[ $target != *-windows-* ]] || exe=.exe

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "error: $*" >&2
  exit 1
}

#!/usr/bin/env bash
# Installs clawdoctor in each way, outside the checkout, and has it repair and restore a copy of fixtures/old-home.
#   check.sh [path] [git] [crates] [tarball] [npm]      all five if none is named
# The last three need what build.sh made. `git` installs the last commit.
set -euo pipefail
cd "$(dirname "$0")/.."
source packaging/settings.sh
checkout=$PWD
cd "$scratch"

# Each of these leaves bin/clawdoctor in $prefix.

# Optimising would take minutes for each way, and shows nothing about which files travel.
cargo_install() {
  cargo install --quiet --locked --debug --root "$prefix" "$@" 2> >(grep -v 'to your PATH' >&2)
}

by_path() {
  cargo_install --path "$checkout"
}

by_git() {
  cargo_install --git "file://$checkout" --rev "$(git -C "$checkout" rev-parse HEAD)" clawdoctor
}

by_crates() {
  local crate name patches=()
  for crate in "$dist"/*-"$version".crate; do
    tar -xzf "$crate"
    name=$(basename "$crate" "-$version.crate")
    # The library crates are taken from their packages, in place of the registry.
    [ "$name" = clawdoctor ] || patches+=(--config "patch.crates-io.$name.path='$PWD/$name-$version'")
  done
  cargo update --quiet --workspace --manifest-path "clawdoctor-$version/Cargo.toml" "${patches[@]}"
  cargo_install --path "clawdoctor-$version" "${patches[@]}"
}

by_tarball() {
  tar -xzf "$dist/$release.tar.gz" --strip-components=1 -C "$prefix"
  grep -qi '^\.TH clawdoctor' "$prefix/share/man/man1/clawdoctor.1" || fail "the man page is none"
  bash -n "$prefix/share/bash-completion/completions/clawdoctor"
  if [[ $target == *-linux-* ]]; then
    readelf --dynamic "$prefix/bin/clawdoctor" >libraries
    ! grep NEEDED libraries || fail "the binary is not static"
  fi
}

npm_install() {
  # On Windows, npm puts commands in the prefix itself.
  npm install --global --prefix "$prefix${exe:+/bin}" --offline --no-audit --loglevel=error \
    "$@" "$dist/clawdoctor-$version.tgz" >/dev/null
}

by_npm() {
  npm_install
  [ -n "$exe" ] || [ "$(head -c 2 "$prefix/bin/clawdoctor")" != '#!' ] || fail "every run would start Node"
}

by_npm_without_scripts() {
  npm_install --ignore-scripts
}

# Runs it on the scratch home alone: the skipped families would ask this machine's services.
expect() { # exit code, arguments
  local code=0 wanted=$1
  shift
  [ "$1" = undo ] || set -- "$@" --release 2026.2.12 --skip service,gateway,sandbox,install
  env -i HOME="$home" PATH="$prefix/bin:$PATH" SYSTEMROOT="${SYSTEMROOT:-}" clawdoctor "$@" >output 2>&1 || code=$?
  [ $code = "$wanted" ] || fail "$way: clawdoctor $* exited with $code, not $wanted: $(cat output)"
}

try() {
  local way=$1 prefix=$scratch/$1/prefix home=$scratch/$1/home
  mkdir -p "$prefix"
  "by_$way"
  cp -R "$checkout/fixtures/old-home" "$home"

  expect 1 --lint --severity-min error
  expect 0 --repair --non-interactive
  expect 0 --lint --severity-min error
  grep -q 'Only my own phone' "$home/.openclaw/openclaw.json" || fail "$way: a comment is gone"
  expect 0 undo
  diff -r --exclude clawdoctor "$checkout/fixtures/old-home" "$home" || fail "$way: undo left a difference"
  echo "ok $way"
}

[ $# -gt 0 ] || set -- path git crates tarball npm
for way; do
  case $way in
    path | git | crates | tarball) try "$way" ;;
    npm)
      try npm
      try npm_without_scripts
      ;;
    *) fail "no such way: $way; there are path, git, crates, tarball and npm" ;;
  esac
done

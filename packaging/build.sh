#!/usr/bin/env bash
# Builds what a release consists of, in target/dist.
#   build.sh [crates] [tarball] [npm]      all three if none is named
# TARGET is the tarball's platform, which this machine must be able to run. PROFILE=dev makes a quick trial.
set -euo pipefail
cd "$(dirname "$0")/.."
source packaging/settings.sh

crates() {
  # check.sh compiles them, by installing from them.
  cargo package --quiet --workspace --locked --no-verify --allow-dirty
  cp "$CARGO_TARGET_DIR"/package/clawdoctor*-"$version".crate "$dist"
}

tarball() {
  local profile=${PROFILE:-release} folder=$scratch/$release
  case $target in
    *-musl)
      command -v musl-gcc >/dev/null || fail "musl-gcc is missing; Debian and Ubuntu have it in musl-tools"
      export "CC_${target//-/_}=musl-gcc"
      ;;
    *-msvc) export RUSTFLAGS='-C target-feature=+crt-static' ;;
  esac
  [ -d "$(rustc --print target-libdir --target "$target")" ] || rustup target add "$target"
  cargo build --locked --profile "$profile" --target "$target"

  install -d "$folder"/{bin,share/{man/man1,doc/clawdoctor,bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}}
  install "$CARGO_TARGET_DIR/$target/${profile/#dev/debug}/clawdoctor$exe" "$folder/bin"
  install -m 644 LICENSE README.md "$folder/share/doc/clawdoctor"
  local binary=$folder/bin/clawdoctor
  "$binary" man >"$folder/share/man/man1/clawdoctor.1"
  "$binary" completions bash >"$folder/share/bash-completion/completions/clawdoctor"
  "$binary" completions zsh >"$folder/share/zsh/site-functions/_clawdoctor"
  "$binary" completions fish >"$folder/share/fish/vendor_completions.d/clawdoctor.fish"

  # Unpacked by root, the files must not go to whoever has the builder's user id.
  COPYFILE_DISABLE=1 tar -czf "$dist/$release.tar.gz" --owner=root:0 --group=root:0 -C "$scratch" "$release"
}

# One package with the binary of every tarball in target/dist, so that it needs nothing from a registry.
npm_package() {
  local package=$scratch/npm archive name platform
  cp -R packaging/npm "$package"
  cp LICENSE README.md "$package"
  for archive in "$dist/clawdoctor-$version"-*.tar.gz; do
    name=$(basename "$archive" .tar.gz)
    platform=$(node_platform "$name")
    tar -xzf "$archive" -C "$scratch"
    mkdir -p "$package/native/$platform"
    cp "$scratch/$name"/bin/* "$package/native/$platform"
  done
  (cd "$package" && npm pkg set "version=$version" && npm pack --loglevel=error --pack-destination "$dist" >/dev/null)
}

node_platform() {
  case $1 in
    *-x86_64-*-linux-*) echo linux-x64 ;;
    *-aarch64-*-linux-*) echo linux-arm64 ;;
    *-x86_64-apple-darwin) echo darwin-x64 ;;
    *-aarch64-apple-darwin) echo darwin-arm64 ;;
    *-x86_64-pc-windows-*) echo win32-x64 ;;
    *) fail "add Node's name for the platform of $1 to $0" ;;
  esac
}

umask 022
mkdir -p "$dist"
[ $# -gt 0 ] || set -- crates tarball npm
for part; do
  case $part in
    crates | tarball) "$part" ;;
    npm) npm_package ;;
    *) fail "no such part: $part; there are crates, tarball and npm" ;;
  esac
done
ls -l "$dist"

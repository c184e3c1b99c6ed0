#!/usr/bin/env bash
# Has clippy type-check the product for macOS and Windows. Nothing is linked or run.
set -euo pipefail
cd "$(dirname "$0")/.."

# A type check never reads the C of SQLite and the TLS library, whose real compilers need each vendor's SDK.
export TARGET_{CC,AR,CC_MASM_ASM}="$PWD/packaging/empty-cc.sh"
# A folder of its own, so that no real build meets those empty libraries.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-target}/cross

status=0
for target in aarch64-apple-darwin x86_64-pc-windows-msvc; do
  if [ ! -d "$(rustc --print target-libdir --target $target)" ] && ! rustup target add $target; then
    echo "SKIPPED $target: rustup could not fetch its standard library"
  elif cargo clippy --quiet --workspace --keep-going --target $target -- -D warnings; then
    echo "ok      $target"
  else
    echo "FAILED  $target"
    status=1
  fi
done
exit $status

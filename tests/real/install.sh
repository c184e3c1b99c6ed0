#!/usr/bin/env bash
# Installs one real program for the tests and the benchmark, and prints the folder that holds them all.
#   install.sh openclaw-VERSION | hermes | codex | codex-provider | ansible-playbook | kubernetes-validate | promtool
set -euo pipefail

name=$1
root=${PEERS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/clawdoctor-peers}
mkdir -p "$root/bin"
exec 9>"$root/lock" && flock 9

from_npm() { # dependencies, entry script
  if [ ! -x "$root/node/bin/node" ]; then
    micromamba create -qy -p "$root/node" -c conda-forge 'nodejs>=24.16,<25'
  fi
  mkdir -p "$root/$name"
  # The first releases ask for libsignal from git; the published package does as well.
  printf '{"dependencies":{%s},"overrides":{"libsignal":"6.0.0"}}' "$1" >"$root/$name/package.json"
  PATH="$root/node/bin:$PATH" npm install --prefix "$root/$name" --ignore-scripts --no-audit --no-fund
  start="$root/node/bin/node $root/$name/node_modules/$2"
}

from_pypi() {
  python3 -m venv "$root/hermes"
  "$root/hermes/bin/pip" install -q hermes-agent==0.19.0
  # `hermes claw migrate` needs a script that the wheel leaves out.
  "$root/hermes/bin/pip" download -q --no-deps --no-binary hermes-agent -d "$root/hermes" hermes-agent==0.19.0
  tar -xzf "$root/hermes/hermes_agent-0.19.0.tar.gz" --strip-components=1 \
    -C "$root"/hermes/lib/python3*/site-packages hermes_agent-0.19.0/optional-skills/migration
  start="$root/hermes/bin/hermes"
}

python_tool() { # requirement
  python3 -m venv "$root/$name"
  "$root/$name/bin/pip" install -q "$1"
  start="$root/$name/bin/$name"
}

# Unpacked only: installing the package would start a server.
from_debian() { # package
  mkdir -p "$root/$name"
  (cd "$root/$name" && { apt-get download "$1" || { apt-get update && apt-get download "$1"; }; } && dpkg -x "$1"_*.deb .)
  start="$root/$name/usr/bin/$name"
}

if [ ! -x "$root/bin/$name" ]; then
  case $name in
    openclaw-*) from_npm "\"openclaw\":\"${name#openclaw-}\"" openclaw/openclaw.mjs ;;
    codex) from_npm '"@openai/codex":"0.177.4"' @openai/codex/bin/codex.js ;;
    # OpenClaw's own Codex import. It is loaded into an installed release, so it needs no second one.
    codex-provider) npm_config_legacy_peer_deps=true from_npm '"@openclaw/codex":"2026.9.5"' @openai/codex/bin/codex.js ;;
    hermes) from_pypi ;;
    ansible-playbook) python_tool 'ansible-core==2.19.*' ;;
    kubernetes-validate) python_tool kubernetes-validate==1.37.0 ;;
    promtool) from_debian prometheus ;;
    *) echo "install.sh: no such program: $name" && exit 2 ;;
  esac >&2
  printf '#!/bin/sh\nexec %s "$@"\n' "$start" >"$root/bin/$name"
  chmod +x "$root/bin/$name"
fi
echo "$root"

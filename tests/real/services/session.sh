#!/bin/sh
# Runs a command beside a `systemd --user` of its own, which sees none of this machine's processes or sockets. Needs root.
set -eu

if [ "${1-}" = --inside ]; then
  shift
  mount -t tmpfs none /run
  mount -t cgroup2 none /sys/fs/cgroup
  mkdir -p /run/systemd/system /run/user/0
  export XDG_RUNTIME_DIR=/run/user/0
  /lib/systemd/systemd --user >systemd.log 2>&1 &
  for _ in $(seq 100); do systemctl --user show-environment >/dev/null 2>&1 && break; sleep 0.1; done
  "$@"
  exit
fi

# systemd takes over the control group that it starts in, so it gets an empty one.
group=$(findmnt -fn -t cgroup2 -o TARGET)/clawdoctor-test-$$
mkdir "$group"
trap 'find "$group" -depth -type d -exec rmdir {} +' EXIT
sh -c 'echo $$ >"$0/cgroup.procs"; exec "$@"' "$group" \
  unshare --cgroup --mount --pid --fork --kill-child --mount-proc sh "$0" --inside "$@"

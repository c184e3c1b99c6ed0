#!/bin/sh
# Repairs the state volume before the gateway starts, then becomes the command.
# With no command it only repairs, which is an init container's job.
#   CLAWDOCTOR_FLAGS     the policy; by default --repair --non-interactive
#   CLAWDOCTOR_STRICT=1  fail if an error remains, instead of letting the gateway try
#   CLAWDOCTOR_TIMEOUT   seconds; by default 600

# Other commands, such as a preview or an undo, must find the volume as it is.
is_a_start() {
  [ $# = 0 ] && return
  [ "${1##*/}" != clawdoctor ] && case " $* " in
    *" gateway " | *" gateway run "* | *" gateway --"*) true ;;
    *) false ;;
  esac
}

if is_a_start "$@"; then
  # The skipped families are about a host's services, and a gateway that is not up yet.
  # shellcheck disable=SC2086 # the flags are words
  timeout "${CLAWDOCTOR_TIMEOUT:-600}" clawdoctor ${CLAWDOCTOR_FLAGS:---repair --non-interactive} \
    --skip service,gateway,sandbox,install </dev/null
  status=$?
  if [ $status != 0 ]; then
    [ "${CLAWDOCTOR_STRICT:-}" != 1 ] || exit $status
    echo "clawdoctor exited with $status; letting the gateway try" >&2
  fi
fi
exec "$@"

# OpenClaw's image, with clawdoctor in front of the gateway. Put the static binary beside this file first.
ARG OPENCLAW_IMAGE=ghcr.io/openclaw/openclaw:2026.9.6
FROM ${OPENCLAW_IMAGE}

COPY --chmod=755 clawdoctor /usr/local/bin/clawdoctor
COPY --chmod=755 entrypoint.sh /usr/local/bin/clawdoctor-entrypoint

ENTRYPOINT ["tini", "-s", "--", "clawdoctor-entrypoint"]
CMD ["openclaw", "gateway", "run"]

groups:
  - name: clawdoctor
    rules:
      - alert: OpenClawHasErrors
        expr: clawdoctor_findings{severity="error"} > 0
        for: 15m
        annotations:
          summary: "{{ $labels.instance }} fails {{ $labels.check }}; run clawdoctor there"
      - alert: ClawdoctorIsSilent
        expr: time() - clawdoctor_last_run_timestamp_seconds > 3600
        annotations:
          summary: "clawdoctor has not reported from {{ $labels.instance }} for an hour"

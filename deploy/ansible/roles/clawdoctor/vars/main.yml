clawdoctor_policy_flags:
  report: []
  safe: [--non-interactive]
  recommended: [--repair, --non-interactive]
  service: [--repair]
  aggressive: [--repair, --force]

clawdoctor_previews: "{{ ansible_check_mode and clawdoctor_policy != 'report' }}"

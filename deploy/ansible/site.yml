- name: Check and repair OpenClaw
  hosts: openclaw
  gather_facts: false
  roles:
    - clawdoctor

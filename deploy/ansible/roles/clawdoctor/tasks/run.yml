- name: Run clawdoctor
  ansible.builtin.command:
    argv: >-
      {{ [clawdoctor_loan.path | default(clawdoctor_path), '--json']
         + clawdoctor_policy_flags[clawdoctor_policy]
         + (['--dry-run'] if clawdoctor_previews else [])
         + clawdoctor_args }}
  environment: "{{ clawdoctor_environment }}"
  become: "{{ true if clawdoctor_user else omit }}"
  become_user: "{{ clawdoctor_user or omit }}"
  check_mode: false
  register: clawdoctor_command
  changed_when: >-
    clawdoctor_command.stdout | default('{}', true) | from_json | list
    | intersect(['run', 'changes', 'recovered']) | length > 0
  failed_when: clawdoctor_command.rc not in [0, 1] or clawdoctor_command.stdout | length == 0

- name: Keep the report
  ansible.builtin.set_fact:
    clawdoctor_report: "{{ clawdoctor_command.stdout | from_json }}"

- name: Show the changes
  ansible.builtin.debug:
    var: clawdoctor_report.changes
  when: ansible_diff_mode and 'changes' in clawdoctor_report

# A preview still lists the errors that it would repair, and cannot know what the repairs will bring to light.
- name: Fail if an error remains
  ansible.builtin.fail:
    msg: "{{ clawdoctor_failures | map(attribute='message') | list }}"
  vars:
    clawdoctor_remaining: >-
      {{ clawdoctor_report.findings | rejectattr('repair', 'defined') | list
         + clawdoctor_report.findings | selectattr('repair', 'defined') | rejectattr('repair.status', 'eq', 'applied') | list }}
    clawdoctor_failures: "{{ clawdoctor_remaining | rejectattr('severity', 'eq', 'info') | list }}"
  when: clawdoctor_fail_on_error | bool and not clawdoctor_report.ok and not (ansible_check_mode and clawdoctor_command is changed)

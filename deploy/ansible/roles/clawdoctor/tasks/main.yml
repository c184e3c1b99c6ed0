- name: Install clawdoctor
  ansible.builtin.copy:
    src: "{{ clawdoctor_binary }}"
    dest: "{{ clawdoctor_path }}"
    mode: "0755"
  diff: false
  when: clawdoctor_binary | length > 0
  register: clawdoctor_install

- name: Check and repair
  block:
    # Check mode has installed nothing, and the preview must come from the binary that a real run would use.
    - name: Lend the host a binary for the preview
      when: ansible_check_mode and clawdoctor_install is changed
      check_mode: false
      diff: false
      block:
        - name: Make a temporary file
          ansible.builtin.tempfile:
            prefix: clawdoctor.
          register: clawdoctor_loan
          changed_when: false

        - name: Copy the binary there
          ansible.builtin.copy:
            src: "{{ clawdoctor_binary }}"
            dest: "{{ clawdoctor_loan.path }}"
            mode: "0755"
          changed_when: false

    - name: Run clawdoctor
      ansible.builtin.import_tasks: run.yml
  always:
    - name: Take the lent binary back
      ansible.builtin.file:
        path: "{{ clawdoctor_loan.path }}"
        state: absent
      when: clawdoctor_loan.path is defined
      check_mode: false
      diff: false
      changed_when: false

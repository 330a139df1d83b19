---
- name: Compare the BIOS settings with the inventory
  delegate_to: localhost
  become: false
  check_mode: true
  benchlab.mysql.bios_settings:
    idrac: "{{ __dell_bios_idrac }}"
    profile: "{{ dell_bios_profile }}"
    logical_processors: "{{ dell_bios_logical_processors }}"
    c_states: "{{ dell_bios_c_states }}"
    turbo: "{{ dell_bios_turbo }}"
    attributes: "{{ dell_bios_attributes or {} }}"
    state: staged
  register: dell_bios_plan
  changed_when: ansible_check_mode and dell_bios_plan.changed

- name: Show the BIOS settings that differ
  ansible.builtin.debug:
    msg: "{{ dell_bios_plan.differences or 'The BIOS is already as asked.' }}"

- name: Change the BIOS
  when: dell_bios_plan.changes | length > 0 and not ansible_check_mode
  ansible.builtin.import_tasks: change.yml

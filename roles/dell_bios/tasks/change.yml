---
# Staged changes take effect at the next boot, whoever causes it.
- name: Check that the host is idle
  when: not dell_bios_plan.is_off
  ansible.builtin.import_tasks: idle.yml
  vars:
    dell_bios_is_staged: "{{ not dell_bios_plan.must_stage }}"

- name: Stage the BIOS settings for the next boot
  delegate_to: localhost
  become: false
  benchlab.mysql.bios_settings:
    idrac: "{{ __dell_bios_idrac }}"
    attributes: "{{ dell_bios_plan.asked }}"
    will_reboot: "{{ dell_bios_reboot | bool }}"
    timeout: "{{ dell_bios_timeout | float }}"
    poll: "{{ dell_bios_poll | float }}"
    state: staged
  register: dell_bios_job

- name: Apply the staged settings
  when: dell_bios_reboot | bool and dell_bios_job.job is not none and dell_bios_job.changes | length > 0
  ansible.builtin.import_tasks: reboot.yml

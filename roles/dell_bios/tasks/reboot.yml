---
# A study may have begun while the job was being scheduled.
- name: Check again that the host is idle
  when: dell_bios_job.must_boot and not dell_bios_job.is_off
  ansible.builtin.import_tasks: idle.yml
  vars:
    dell_bios_is_staged: true

- name: Reboot the host, wait for the BIOS job and read the settings back
  delegate_to: localhost
  become: false
  benchlab.mysql.bios_job:
    idrac: "{{ __dell_bios_idrac }}"
    job: "{{ dell_bios_job.job }}"
    attributes: "{{ dell_bios_job.asked }}"
    force: "{{ dell_bios_force_reboot | bool }}"
    timeout: "{{ dell_bios_timeout | float }}"
    poll: "{{ dell_bios_poll | float }}"
    state: completed

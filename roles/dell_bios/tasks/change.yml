---
# Staged changes take effect at the next boot, whoever causes it.
- name: Check that the host is idle
  when: not dell_bios_plan.is_off
  ansible.builtin.import_tasks: idle.yml
  vars:
    dell_bios_is_staged: "{{ not dell_bios_plan.must_stage }}"

- name: Stage the differences
  when: dell_bios_plan.must_stage
  delegate_to: localhost
  become: false
  community.general.redfish_config: # noqa: args[module]
    category: Systems
    command: SetBiosAttributes
    bios_attributes: "{{ dell_bios_plan.changes }}"

- name: Check that they were staged
  benchlab.mysql.benchlab_bios:
    do: staged
    idrac: "{{ __dell_bios_idrac }}"
    changes: "{{ dell_bios_plan.changes }}"
  register: dell_bios_staged

# Staging makes the job on all but old firmware, and a second job is refused.
- name: Create the BIOS job
  when: not dell_bios_staged.has_job
  delegate_to: localhost
  become: false
  community.general.idrac_redfish_command: # noqa: args[module]
    category: Systems
    command: CreateBiosConfigJob

- name: Wait for the job to be scheduled
  benchlab.mysql.benchlab_bios:
    do: scheduled
    idrac: "{{ __dell_bios_idrac }}"
    may_reboot: "{{ dell_bios_reboot | bool }}"
    may_force: "{{ dell_bios_force_reboot | bool }}"
    timeout: "{{ dell_bios_timeout | float }}"
    poll: "{{ dell_bios_poll | float }}"
  register: dell_bios_job

- name: Reboot the host
  when: dell_bios_reboot | bool and dell_bios_job.must_boot
  ansible.builtin.import_tasks: reboot.yml

- name: Wait for the job and read the settings back
  when: dell_bios_reboot | bool
  benchlab.mysql.benchlab_bios:
    do: confirm
    idrac: "{{ __dell_bios_idrac }}"
    job: "{{ dell_bios_job.job }}"
    asked: "{{ dell_bios_request.asked }}"
    timeout: "{{ dell_bios_timeout | float }}"
    poll: "{{ dell_bios_poll | float }}"

---
# A study may have begun while the job was being scheduled.
- name: Check again that the host is idle
  when: dell_bios_job.power_command != 'PowerOn'
  ansible.builtin.import_tasks: idle.yml
  vars:
    dell_bios_is_staged: true

- name: Reboot the host
  delegate_to: localhost
  become: false
  community.general.redfish_command: # noqa: args[module]
    category: Systems
    command: "{{ dell_bios_job.power_command }}"

- name: Finish a reboot that begins with a shutdown
  when: dell_bios_job.power_command in ['PowerGracefulShutdown', 'PowerForceOff']
  delegate_to: localhost
  become: false
  block:
    - name: Wait for the host to power off
      benchlab.mysql.benchlab_bios:
        do: powered_off
        idrac: "{{ __dell_bios_idrac }}"
        may_force: "{{ dell_bios_force_reboot | bool }}"
        timeout: "{{ dell_bios_timeout | float }}"
        poll: "{{ dell_bios_poll | float }}"
      register: dell_bios_shutdown

    - name: Cut the power of a host that does not shut down
      when: not dell_bios_shutdown.is_off
      community.general.redfish_command: # noqa: args[module]
        category: Systems
        command: PowerForceOff

    - name: Wait for the power to be cut
      when: not dell_bios_shutdown.is_off
      benchlab.mysql.benchlab_bios:
        do: powered_off
        idrac: "{{ __dell_bios_idrac }}"
        may_force: false
        timeout: "{{ dell_bios_timeout | float }}"
        poll: "{{ dell_bios_poll | float }}"

    - name: Power the host on
      community.general.redfish_command: # noqa: args[module]
        category: Systems
        command: PowerOn

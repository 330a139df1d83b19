---
- name: Check the BIOS variables
  benchlab.mysql.benchlab_bios:
    do: prepare
    address: "{{ dell_bios_address | string }}"
    has_password: "{{ dell_bios_password | string | length > 0 }}"
    profile: "{{ dell_bios_profile }}"
    switches:
      logical_processors: "{{ dell_bios_logical_processors }}"
      c_states: "{{ dell_bios_c_states }}"
      turbo: "{{ dell_bios_turbo }}"
    attributes: "{{ dell_bios_attributes or {} }}"
  register: dell_bios_request

- name: Talk to the iDRAC
  module_defaults:
    community.general.redfish_info: "{{ __dell_bios_idrac }}"
    community.general.redfish_config: "{{ __dell_bios_idrac }}"
    community.general.redfish_command: "{{ __dell_bios_idrac }}"
    community.general.idrac_redfish_command: "{{ __dell_bios_idrac }}"
  block:
    - name: Read the BIOS settings
      delegate_to: localhost
      become: false
      community.general.redfish_info: # noqa: args[module]
        category: Systems
        command: GetBiosAttributes
      register: dell_bios_read

    - name: Compare them with the inventory
      benchlab.mysql.benchlab_bios:
        do: compare
        idrac: "{{ __dell_bios_idrac }}"
        asked: "{{ dell_bios_request.asked }}"
        read: "{{ dell_bios_read.redfish_facts.bios_attribute }}"
      register: dell_bios_plan

    - name: Show the differences
      ansible.builtin.debug:
        msg: "{{ dell_bios_plan.differences or 'The BIOS is already as asked.' }}"
      changed_when: ansible_check_mode and dell_bios_plan.must_stage

    - name: Change the BIOS
      when: dell_bios_plan.changes | length > 0 and not ansible_check_mode
      ansible.builtin.import_tasks: change.yml

---
# Entries from an earlier use of the role stay, unless this use names them too.
- name: Record the allocators for later roles
  ansible.builtin.set_fact:
    allocator_definitions: "{{ allocator_definitions | default({}) | combine(software_plan.definitions) }}"
    allocator_installed: >-
      {{ allocator_installed | default({})
         | dict2items | rejectattr('key', 'in', software_plan.definitions) | items2dict
         | combine(software_found.installed | default({})) }}

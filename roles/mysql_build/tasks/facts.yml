---
# Entries from an earlier use of the role stay, unless this use names them too.
- name: Record the server builds for later roles
  ansible.builtin.set_fact:
    mysql_build_definitions: "{{ mysql_build_definitions | default({}) | combine(software_plan.definitions) }}"
    mysql_build_installed: >-
      {{ mysql_build_installed | default({})
         | dict2items | rejectattr('key', 'in', software_plan.definitions) | items2dict
         | combine(software_found.installed | default({})) }}

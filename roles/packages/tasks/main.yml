---
- name: Look for missing packages
  benchlab.mysql.benchlab_install:
    do: packages
    root: ""
    given:
      names: "{{ packages_names }}"
  register: packages_found

- name: Install the missing packages
  ansible.builtin.include_tasks: "{{ packages_found.manager }}.yml"
  when: packages_found.missing | length > 0 and not ansible_check_mode

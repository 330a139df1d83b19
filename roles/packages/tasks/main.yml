---
- name: Look for missing packages
  benchlab.mysql.software_info:
    packages: "{{ packages_names }}"
  register: packages_found
  changed_when: ansible_check_mode and packages_found.missing_packages | default([]) | length > 0

# In check mode apt and dnf would need root, and would fail on a host whose package lists are still empty.
- name: Name the packages that would be installed
  when: packages_found.missing_packages | length > 0 and ansible_check_mode
  ansible.builtin.debug:
    msg: "These packages would be installed: {{ packages_found.missing_packages | join(', ') }}."

- name: Install the missing packages
  when: packages_found.missing_packages | length > 0 and not ansible_check_mode
  ansible.builtin.include_tasks: "{{ packages_found.package_manager }}.yml"

---
# Asked without sudo, which would change the default root, and which an untuned host does not need.
- name: Look for saved settings
  benchlab.mysql.lab_facts:
    root: "{{ benchlab_root }}"
    gather: activity
  register: host_tuning_found

# Not tied to host_tuning_enabled, which may have been turned off since the host was tuned.
- name: Restore the kernel's settings
  when: "'tuning.json' in host_tuning_found.saved_settings"
  become: true
  benchlab.mysql.kernel_tuning:
    root: "{{ host_tuning_found.root }}"
    state: restored

- name: Restore what logind does at logout
  when: "'logind.json' in host_tuning_found.saved_settings"
  become: true
  benchlab.mysql.logind_exception:
    root: "{{ host_tuning_found.root }}"
    state: absent

---
# Included, not imported: a task that is skipped would overwrite lab_host_survey.
- name: Prepare the host, once for each benchlab_root
  when: __lab_host_prepared | default(none) != benchlab_root or __lab_host_checked != benchlab_root
  ansible.builtin.include_tasks: present.yml

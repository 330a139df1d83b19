---
- name: Look for a study under another root
  benchlab.mysql.lab_facts:
    root: "{{ benchlab_root }}"
    gather: activity
    other_roots: true
  register: lab_host_neighbours

- name: Fail if another study is measuring with these kernel settings
  when: lab_host_neighbours.other_studies | length > 0
  ansible.builtin.fail:
    msg: >-
      the host is in use by {{ lab_host_neighbours.other_studies[0] }}, and putting the kernel's settings back
      would change its results. Let that finish, or set benchlab_share_host

---
# Earlier releases had the preflight here.
- name: Run the preflight of a study
  ansible.builtin.import_role:
    name: benchlab.mysql.benchmark
    tasks_from: preflight

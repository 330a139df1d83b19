---
# Earlier releases used the role in this way, after the preflight of a study.
- name: Load the data sets of the study
  when: dataset_state == 'present' and not dataset_build and lab_host_study is defined
  ansible.builtin.include_role:
    name: benchlab.mysql.benchmark
    tasks_from: load

- name: Manage the data set
  when: dataset_state != 'present' or dataset_build is truthy or lab_host_study is undefined
  ansible.builtin.include_tasks: locked.yml

---
- name: Check the scripts and the server options
  when: not ansible_check_mode
  ansible.builtin.import_tasks: probe.yml

- name: Find the data sets that are missing
  benchlab.mysql.study_loads_info:
    study: "{{ lab_host_study }}"
    host: "{{ lab_host_description }}"
    present: "{{ lab_host_survey.datasets }}"
  register: benchmark_missing

- name: Upload the dumps and the statements
  ansible.builtin.include_tasks: upload.yml
  loop: "{{ benchmark_missing.dumps + benchmark_missing.statement_files }}"
  loop_control:
    loop_var: benchmark_upload
    label: "{{ benchmark_upload.src | basename }}"

- name: Load each data set
  ansible.builtin.include_tasks: load_one.yml
  loop: "{{ range(benchmark_missing.loads | length) | list }}"
  loop_control:
    loop_var: benchmark_index
  vars:
    benchmark_load: "{{ benchmark_missing.loads[benchmark_index] }}"

- name: Remove the uploaded dumps
  ansible.builtin.file:
    path: "{{ item.dest }}"
    state: absent
  loop: "{{ benchmark_missing.dumps }}"
  loop_control:
    label: "{{ item.src | basename }}"

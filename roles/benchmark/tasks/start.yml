---
# Each module on the host costs over half a second. So the runner also writes my.cnf, which would take the
# template module two, and drops the results that the start before it left.
- name: Plan the start
  benchlab.mysql.study_start_info:
    study: "{{ benchmark_study }}"
    host: "{{ benchmark_host }}"
    start: "{{ benchmark_start }}"
  register: benchmark_planned

- name: Reserve huge pages
  when: benchmark_planned.huge_pages > 0
  become: true
  benchlab.mysql.huge_pages:
    root: "{{ lab_host_survey.root }}"
    pages: "{{ benchmark_planned.huge_pages }}"
    group_id: "{{ lab_host_claim.group_id | default(0, true) }}"

- name: Make my.cnf for each server
  ansible.builtin.set_fact:
    benchmark_my_cnf: "{{ __benchmark_my_cnf }}"
  loop: "{{ benchmark_planned.servers }}"
  loop_control:
    loop_var: benchmark_server
    label: "{{ benchmark_planned.title }}"
  vars:
    mysql_server_config: "{{ benchmark_server }}"  # noqa: var-naming[no-role-prefix]
  register: benchmark_my_cnfs

- name: Measure
  benchlab.mysql.benchmark_start:
    root: "{{ lab_host_survey.root }}"
    job: "{{ benchmark_planned.job }}"
    my_cnfs: "{{ benchmark_my_cnfs.results | map(attribute='ansible_facts.benchmark_my_cnf') }}"
    passwords: "{{ __benchmark_passwords if __benchmark_has_running_servers else omit }}"
  register: benchmark_packed

- name: Collect the results
  ansible.builtin.import_tasks: collect.yml

- name: Halt, now that the results are safe
  when: benchmark_packed.halt is not none
  block:
    - name: Drop the host's copy of the results
      benchlab.mysql.pending_results:
        root: "{{ lab_host_survey.root }}"
        study: "{{ benchmark_study.lock.id }}"
        state: absent

    - name: Fail if the study cannot go on
      ansible.builtin.fail:
        msg: "{{ benchmark_packed.halt }}"

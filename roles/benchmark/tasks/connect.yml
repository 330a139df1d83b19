---
- name: Fail if the load host is not ready
  when: hostvars[lab_host_study.load_host].benchmark_offered is undefined
  ansible.builtin.fail:
    msg: the load host {{ lab_host_study.load_host }} could not be set up

- name: Take the load host's description
  ansible.builtin.set_fact:
    benchmark_load_host: "{{ hostvars[lab_host_study.load_host].benchmark_offered }}"

- name: Install the key
  ansible.builtin.import_tasks: key.yml

- name: Check that the load host's agent answers
  benchlab.mysql.load_agent:
    root: "{{ lab_host_survey.root }}"
    state: reachable
    study: "{{ lab_host_study.lease.id }}"
    agent: "{{ benchmark_load_host.description }}"

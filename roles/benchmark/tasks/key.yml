---
- name: Put the agent's key on the host
  ansible.builtin.copy:
    content: "{{ hostvars[lab_host_study.load_host].benchmark_key.pem }}"
    dest: "{{ lab_host_survey.root }}/state/agent.pem"
    mode: "0600"
  no_log: true
  # The key and the agent last only as long as the study's lock.
  changed_when: false

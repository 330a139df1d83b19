---
- name: Find what sysbench and mysqld must be asked
  benchlab.mysql.benchlab_probes:
    do: questions
    study: "{{ lab_host_study }}"
    host: "{{ lab_host_description }}"
  register: dataset_questions

- name: Ask sysbench what each script defines, and mysqld which options it rejects
  when: dataset_questions.must_ask
  benchlab.mysql.probe_info:
    root: "{{ lab_host_survey.root }}"
    questions: "{{ dataset_questions.arguments }}"
  register: dataset_answers

- name: Apply the answers to the study
  benchlab.mysql.benchlab_probes:
    do: conclude
    study: "{{ lab_host_study }}"
    host: "{{ lab_host_description }}"
    survey: "{{ lab_host_survey }}"
    answers: "{{ dataset_answers }}"
  register: dataset_concluded

- name: Keep the answers for the later steps
  when: dataset_questions.must_ask
  ansible.builtin.set_fact:
    lab_host_study: "{{ dataset_concluded.study }}"  # noqa: var-naming[no-role-prefix]
    mysql_build_installed: "{{ mysql_build_installed | combine(dataset_concluded.builds) }}"  # noqa: var-naming[no-role-prefix]

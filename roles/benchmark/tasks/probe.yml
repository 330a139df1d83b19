---
- name: Find what sysbench and mysqld must be asked
  benchlab.mysql.study_questions_info:
    study: "{{ lab_host_study }}"
    host: "{{ lab_host_description }}"
  register: benchmark_questions

- name: Ask sysbench what each script defines, and mysqld which options it rejects
  when: benchmark_questions.questions is not none
  benchlab.mysql.probe_info:
    root: "{{ lab_host_survey.root }}"
    questions: "{{ benchmark_questions.questions }}"
  register: benchmark_answers

- name: Apply the answers to the study
  benchlab.mysql.study_host:
    state: probed
    study: "{{ lab_host_study }}"
    description: "{{ lab_host_description }}"
    lab_facts: "{{ lab_host_survey }}"
    answers:
      scripts: "{{ benchmark_answers.scripts | default({}) }}"
      rejections: "{{ benchmark_answers.rejections | default({}) }}"
  register: benchmark_concluded

- name: Keep the answers for the later steps
  when: benchmark_questions.questions is not none
  ansible.builtin.set_fact:
    lab_host_study: "{{ benchmark_concluded.study }}"  # noqa: var-naming[no-role-prefix]
    mysql_build_installed: "{{ mysql_build_installed | combine(benchmark_concluded.builds) }}"  # noqa: var-naming[no-role-prefix]

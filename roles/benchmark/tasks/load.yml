---
- name: Check the scripts and the server options
  when: not ansible_check_mode
  block:
    - name: Find what sysbench and mysqld must be asked
      benchlab.mysql.study_questions_info:
        study: "{{ benchmark_study }}"
        host: "{{ benchmark_host }}"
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
        study: "{{ benchmark_study }}"
        description: "{{ benchmark_host }}"
        lab_facts: "{{ lab_host_survey }}"
        answers:
          scripts: "{{ benchmark_answers.scripts | default({}) }}"
          rejections: "{{ benchmark_answers.rejections | default({}) }}"
        stop_if_doomed: "{{ benchmark_stop_if_doomed | bool and __benchmark_measures }}"
      register: benchmark_concluded

    - name: Keep the answers for the later steps
      when: benchmark_questions.questions is not none
      ansible.builtin.set_fact:
        benchmark_study: "{{ benchmark_concluded.study }}"
        mysql_build_installed: "{{ mysql_build_installed | combine(benchmark_concluded.builds) }}"  # noqa: var-naming[no-role-prefix]

- name: Find the data sets that are missing
  benchlab.mysql.study_loads_info:
    study: "{{ benchmark_study }}"
    host: "{{ benchmark_host }}"
    present: "{{ lab_host_survey.datasets }}"
  register: benchmark_missing

- name: Make the folder for uploads
  ansible.builtin.file:
    path: "{{ item }}"
    state: directory
    mode: "0755"
  loop: "{{ __benchmark_uploads | map(attribute='dest') | map('dirname') | unique }}"

- name: Upload the dumps and the statements
  ansible.builtin.copy:
    src: "{{ item.src }}"
    dest: "{{ item.dest }}"
    decrypt: false
    mode: "0644"
  loop: "{{ __benchmark_uploads }}"
  loop_control:
    label: "{{ item.src | basename }}"
  vars:
    # A dump may not fit in the SSH user's home.
    ansible_remote_tmp: "{{ lab_host_survey.root }}/scratch"  # noqa: var-naming[no-role-prefix]

- name: Load each data set
  block:
    # By index, which keeps the long jobs out of the log.
    - name: Load the data, count it and keep a snapshot
      benchlab.mysql.dataset:
        root: "{{ lab_host_survey.root }}"
        load: "{{ mysql_server_config.job }}"
        my_cnf: "{{ __benchmark_my_cnf }}"
        required: "{{ benchmark_data_required }}"
      loop: "{{ range(benchmark_missing.loads | length) | list }}"
      loop_control:
        break_when: benchmark_loaded is failed
      vars:
        mysql_server_config: "{{ benchmark_missing.loads[item] }}"  # noqa: var-naming[no-role-prefix]
      register: benchmark_loaded

  rescue:
    # `benchlab stop` kills the module, which then leaves no message of its own.
    - name: Fail if the data set could not be loaded
      ansible.builtin.fail:
        msg: "{{ __benchmark_stopped if __benchmark_last.rc | default(0) in [-9, 137] else __benchmark_last.msg }}"
      vars:
        __benchmark_last: "{{ benchmark_loaded.results | last }}"
        __benchmark_stopped: the load was stopped, by `benchlab stop` or a kill; run the same command to go on

- name: Remove the uploaded dumps
  ansible.builtin.file:
    path: "{{ item.dest }}"
    state: absent
  loop: "{{ benchmark_missing.dumps }}"
  loop_control:
    label: "{{ item.src | basename }}"

- name: Load the servers that are running already
  when: __benchmark_has_running_servers
  ansible.builtin.include_tasks: running_servers.yml
  vars:
    benchmark_servers_state: loaded

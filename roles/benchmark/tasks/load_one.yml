---
- name: Load one data set
  block:
    - name: Load the data, count it and keep a snapshot
      benchlab.mysql.dataset:
        root: "{{ lab_host_survey.root }}"
        load: "{{ benchmark_load.job }}"
        my_cnf: "{{ __benchmark_my_cnf }}"
        required: "{{ benchmark_data_required }}"
      vars:
        mysql_server_config: "{{ benchmark_load }}"  # noqa: var-naming[no-role-prefix]

  rescue:
    # `benchlab stop` kills the module, which then leaves no message of its own.
    - name: Fail if the data set could not be loaded
      ansible.builtin.fail:
        msg: "{{ __benchmark_stopped if ansible_failed_result.rc | default(0) in [-9, 137] else ansible_failed_result.msg }}"
      vars:
        __benchmark_stopped: the load was stopped, by `benchlab stop` or a kill; run the same command to go on

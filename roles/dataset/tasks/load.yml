---
- name: Configure the loading server
  ansible.builtin.import_role:
    name: benchlab.mysql.mysql_server
    tasks_from: configure
  vars:
    mysql_server_config: "{{ dataset_load }}"

- name: Load the data whole, or keep none of it
  block:
    - name: Initialise the server, with its schemas and account
      benchlab.mysql.benchlab_runner:
        do: create
        root: "{{ lab_host_survey.root }}"
        given: "{{ dataset_load.job }}"

    - name: Load, count and snapshot the data
      benchlab.mysql.benchlab_runner:
        do: load
        root: "{{ lab_host_survey.root }}"
        given: "{{ dataset_load.job }}"

  rescue:
    - name: Discard the partial data
      benchlab.mysql.benchlab_runner:
        do: abandon
        root: "{{ lab_host_survey.root }}"
        given: "{{ dataset_load.job | from_json | combine({'reason': ansible_failed_result.msg}) }}"
      register: dataset_abandoned

    - name: Stop for want of data
      when: dataset_required | bool
      ansible.builtin.fail:
        msg: "{{ dataset_load.title }}: {{ dataset_abandoned.problem }}"

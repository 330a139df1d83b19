---
- name: Install one artifact, whole or not at all
  block:
    - name: Unpack the artifact, and install what it needs
      when: not ansible_check_mode
      ansible.builtin.import_tasks: stage.yml

    - name: Compile if need be, check and install {{ software_artifact.folder or software_artifact.path }}
      benchlab.mysql.software:
        root: "{{ lab_host_survey.root }}"
        artifact: "{{ software_artifact }}"
        boost: "{{ software_boost.archive | default('') | basename }}"
        state: present
      register: software_finished

  always:
    # The download itself may be the cause, so the next run fetches it afresh.
    - name: Discard a download that the host refused
      when:
        - not software_artifact.is_pinned
        - software_staged | default({}) is failed or software_finished | default({}) is failed
      benchlab.mysql.artifact_archive:
        artifact: "{{ software_artifact }}"
        state: absent

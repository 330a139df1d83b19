---
- name: Install the distribution's packages
  when: software_found.missing_packages | length > 0
  ansible.builtin.include_role:
    name: benchlab.mysql.packages
  vars:
    packages_names: "{{ software_found.missing_packages }}"

- name: Install each missing artifact
  ansible.builtin.include_tasks: artifact.yml
  loop: "{{ software_found.missing_artifacts }}"
  loop_control:
    loop_var: software_artifact
    label: "{{ software_artifact.name }}"

- name: Describe what is now installed
  benchlab.mysql.software_info:
    root: "{{ lab_host_survey.root }}"
    artifacts: "{{ software_plan.artifacts }}"
    required: "{{ not ansible_check_mode }}"
  register: software_found

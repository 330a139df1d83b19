---
- name: Install the distribution's packages
  ansible.builtin.include_role:
    name: benchlab.mysql.packages
  vars:
    packages_names: "{{ software_found.packages }}"
  when: software_found.packages | length > 0

- name: Install each piece
  ansible.builtin.include_tasks: piece.yml
  loop: "{{ software_found.pieces }}"
  loop_control:
    loop_var: software_piece
    label: "{{ software_piece.name }}"

- name: Describe what is now installed
  benchlab.mysql.benchlab_install:
    do: inspect
    root: "{{ lab_host_survey.root }}"
    given:
      pieces: "{{ software_plan.pieces }}"
      required: true
  register: software_found

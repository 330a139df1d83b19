---
- name: Make the folder for uploads
  ansible.builtin.file:
    path: "{{ benchmark_upload.dest | dirname }}"
    state: directory
    mode: "0755"

- name: Upload a dump or a file of statements
  ansible.builtin.copy:
    src: "{{ benchmark_upload.src }}"
    dest: "{{ benchmark_upload.dest }}"
    decrypt: false
    mode: "0644"
  vars:
    # A dump may not fit in the SSH user's home.
    ansible_remote_tmp: "{{ lab_host_survey.root }}/scratch"  # noqa: var-naming[no-role-prefix]

---
- name: Fetch the archive of {{ software_artifact.folder }}
  when: software_artifact.fetch is not none
  benchlab.mysql.artifact_archive:
    artifact: "{{ software_artifact }}"
  register: software_fetched

- name: Upload the archive of {{ software_artifact.folder }}
  when: software_artifact.fetch is not none
  ansible.builtin.copy:
    src: "{{ software_fetched.archive }}"
    dest: "{{ software_found.uploads }}/"
    decrypt: false
    mode: "0644"
    directory_mode: "0755"

- name: Unpack {{ software_artifact.folder or software_artifact.path }}
  benchlab.mysql.software:
    root: "{{ lab_host_survey.root }}"
    artifact: "{{ software_artifact }}"
    archive: "{{ software_fetched.archive | default('') | basename }}"
    state: staged
  register: software_staged

- name: Fetch the Boost that the source asks for
  when: software_staged.boost is not none
  benchlab.mysql.artifact_archive:
    artifact: "{{ software_artifact }}"
    boost: "{{ software_staged.boost }}"
    mirror: "{{ benchlab_mirror }}"
    boost_sums: "{{ benchlab_boost_sums }}"
  register: software_boost

- name: Upload Boost
  when: software_staged.boost is not none
  ansible.builtin.copy:
    src: "{{ software_boost.archive }}"
    dest: "{{ software_found.uploads }}/"
    decrypt: false
    mode: "0644"

- name: Install the libraries or compilers that the artifact needs
  when: software_staged.packages | length > 0
  ansible.builtin.include_role:
    name: benchlab.mysql.packages
  vars:
    packages_names: "{{ software_staged.packages }}"

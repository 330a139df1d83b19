---
- name: Fetch to the control node {{ software_piece.folder }}
  benchlab.mysql.benchlab_software:
    do: fetch
    piece: "{{ software_piece }}"
  register: software_fetched
  when: software_piece.fetch is not none

- name: Copy to the host {{ software_piece.folder }}
  ansible.builtin.copy:
    src: "{{ software_fetched.archive }}"
    dest: "{{ software_found.uploads }}/"
    decrypt: false
    mode: "0644"
    directory_mode: "0755"
  when: software_piece.fetch is not none

- name: Install the piece whole or not at all
  block:
    - name: Unpack {{ software_piece.folder or software_piece.path }}
      benchlab.mysql.benchlab_install:
        do: stage
        root: "{{ lab_host_survey.root }}"
        given:
          piece: "{{ software_piece }}"
          archive: "{{ software_fetched.archive | default(none) }}"
      register: software_staged

    - name: Fetch to the control node the Boost that the source asks for
      benchlab.mysql.benchlab_software:
        do: fetch_boost
        piece: "{{ software_piece }}"
        version: "{{ software_staged.boost }}"
        mirror: "{{ benchlab_mirror }}"
        sums: "{{ benchlab_boost_sums }}"
      register: software_boost
      when: software_staged.boost is not none

    - name: Copy Boost to the host
      ansible.builtin.copy:
        src: "{{ software_boost.archive }}"
        dest: "{{ software_found.uploads }}/"
        decrypt: false
        mode: "0644"
      when: software_staged.boost is not none

    - name: Install the libraries or compilers that it needs
      ansible.builtin.include_role:
        name: benchlab.mysql.packages
      vars:
        packages_names: "{{ software_staged.packages }}"
      when: software_staged.packages | length > 0

    - name: Compile if need be, check and install {{ software_piece.folder or software_piece.path }}
      benchlab.mysql.benchlab_install:
        do: finish
        root: "{{ lab_host_survey.root }}"
        given:
          piece: "{{ software_piece }}"
          boost: "{{ software_boost.archive | default(none) }}"

  rescue:
    - name: Install {{ software_piece.folder or software_piece.path }}
      benchlab.mysql.benchlab_software:
        do: give_up
        piece: "{{ software_piece }}"
        cause: "{{ ansible_failed_result.msg }}"

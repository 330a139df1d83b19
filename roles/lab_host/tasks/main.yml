---
- name: Add the user that mysqld runs as
  when: lab_host_survey.needs_user
  ansible.builtin.user:
    name: benchlab
    system: true
    # The home also tells teardown that this root made the user.
    home: "{{ lab_host_survey.root }}"
    create_home: false
    shell: /usr/sbin/nologin

- name: Make benchlab_root with sudo, and give it to the SSH user
  when: lab_host_survey.needs_sudo
  become: true
  benchlab.mysql.benchlab_host:
    do: make_root
    root: "{{ lab_host_survey.root }}"
    given: "{{ lab_host_survey.ssh_user }}"

- name: Take the host, once any start under way has ended
  benchlab.mysql.benchlab_host:
    do: claim
    root: "{{ lab_host_survey.root }}"
    given:
      wanted: "{{ lab_host_study.lease | combine({'host': inventory_hostname}) }}"
      share_host: "{{ benchlab_share_host | bool }}"
      ended: "{{ lab_host_earlier_run.ended | default(none) }}"
  register: lab_host_claim

- name: Install the runner's libraries
  when: lab_host_survey.needs_packages
  ansible.builtin.include_role:
    name: benchlab.mysql.packages
  vars:
    packages_names: "{{ lab_host_preflight.packages }}"

---
- name: Add EPEL, which other packages come from
  become: "{{ not packages_found.is_root or omit }}"
  ansible.builtin.dnf:
    name: epel-release
    lock_timeout: 300
  when: "'epel-release' in packages_found.missing_packages"

- name: Install packages with dnf
  become: "{{ not packages_found.is_root or omit }}"
  ansible.builtin.dnf:
    name: "{{ packages_found.missing_packages }}"
    # Some headers are only in CodeReady Builder, which each rebuild of EL names differently.
    # Oracle's copy of EPEL may come disabled. A name that the host does not know is passed over.
    enablerepo:
      - crb
      - codeready-builder-for-rhel-9-x86_64-rpms
      - codeready-builder-for-rhel-9-aarch64-rpms
      - codeready-builder-for-rhel-9-rhui-rpms
      - ol9_codeready_builder
      - ol9_developer_EPEL
    install_weak_deps: false
    lock_timeout: 300

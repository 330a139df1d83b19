---
- name: Add EPEL, which other packages come from
  become: "{{ not packages_found.is_root }}"
  ansible.builtin.dnf:
    name: epel-release
    lock_timeout: 300
  when: "'epel-release' in packages_found.missing"

- name: Install packages with dnf
  become: "{{ not packages_found.is_root }}"
  ansible.builtin.dnf:
    name: "{{ packages_found.missing }}"
    # Some headers are only in CodeReady Builder, which each rebuild of EL names differently.
    enablerepo: [crb, codeready-builder-for-rhel-9-x86_64-rpms, ol9_codeready_builder]
    install_weak_deps: false
    lock_timeout: 300

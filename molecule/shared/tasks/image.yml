---
# Built here, so that no image registry is needed: Debian with Python, sudo and sshd, and no more.
- name: Bootstrap Debian
  ansible.builtin.command:
    argv:
      - mmdebstrap
      - --variant=apt
      - --include=python3,sudo,openssh-server
      - --customize-hook=chroot "$1" useradd --create-home tester
      - --customize-hook=echo 'tester ALL=(ALL) NOPASSWD:ALL' > "$1/etc/sudoers.d/tester"
      - "{{ container_suite }}"
      - "{{ container_files }}/{{ container_suite }}.tar"
  changed_when: true

- name: Import the image
  containers.podman.podman_import:
    src: "{{ container_files }}/{{ container_suite }}.tar"
  register: imported

- name: Name the image
  containers.podman.podman_tag:
    image: "{{ imported.image.Id }}"
    target_names: ["{{ container_image }}"]

- name: Remove the archive
  ansible.builtin.file:
    path: "{{ container_files }}/{{ container_suite }}.tar"
    state: absent

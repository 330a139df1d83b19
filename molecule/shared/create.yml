---
- name: Start the containers
  hosts: all
  gather_facts: false
  serial: 1
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - name: Make a folder for the key
      ansible.builtin.file:
        path: "{{ container_files }}"
        state: directory
        mode: "0700"

    - name: Make an SSH key
      community.crypto.openssh_keypair:
        path: "{{ container_files }}/key"
        type: ed25519

    - name: Let the container's user read its public half
      ansible.builtin.file:
        path: "{{ container_files }}/key.pub"
        mode: "0644"

    - name: Look for the image
      become: true
      ansible.builtin.command: podman image exists {{ container_image }}
      register: image
      changed_when: false
      failed_when: image.rc > 1

    - name: Make the image
      when: image.rc == 1
      become: true
      ansible.builtin.import_tasks: tasks/image.yml

    - name: Start the container
      become: true
      containers.podman.podman_container:
        name: "{{ container_name }}"
        image: "{{ container_image }}"
        pull: never
        # crun refuses hosts that still have cgroup v1.
        cmd_args: [--runtime=runc]
        network: ["{{ container_network }}"]
        memory: "{{ container_memory }}"
        memory_swap: "{{ container_memory }}"
        ulimit: ["nofile=20000:20000", "nproc=8192:8192"]
        cap_add: [AUDIT_WRITE]
        tmpfs: "{{ {'/run/sshd': 'mode=755'} | combine(container_tmpfs) }}"
        volume: "{{ [container_files ~ '/key.pub:/etc/ssh/tester.pub:ro'] + container_volumes }}"
        command:
          - /usr/sbin/sshd
          - -D
          - -oListenAddress={{ ansible_host }}:{{ ansible_port }}
          - -oAuthorizedKeysFile=/etc/ssh/tester.pub
          - -oStrictModes=no

    - name: Wait for sshd
      ansible.builtin.wait_for:
        host: "{{ ansible_host }}"
        port: "{{ ansible_port }}"
        search_regex: OpenSSH
        timeout: 30

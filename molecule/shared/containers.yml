---
containers:
  vars:
    container_name: "benchlab-{{ inventory_hostname }}"
    container_image: "localhost/benchlab-{{ container_suite }}"
    container_memory: 2g
    container_network: host
    container_volumes: []
    container_tmpfs: {}
    container_files: "{{ lookup('env', 'HOME') }}/.cache/benchlab-containers"
    ansible_host: 127.0.0.1
    ansible_user: tester
    ansible_ssh_private_key_file: "{{ container_files }}/key"
    ansible_ssh_common_args: -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o IdentitiesOnly=yes

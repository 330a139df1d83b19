"""An Ansible-driven lab for benchmarking MySQL on bare metal."""

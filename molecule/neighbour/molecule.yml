---
# Debian 12 and 13, each with a MariaDB of its own that the lab must leave alone.
ansible:
  playbooks:
    prepare: prepare.yml
    verify: verify.yml
scenario:
  test_sequence: [destroy, create, prepare, check, converge, idempotence, check, verify, destroy]

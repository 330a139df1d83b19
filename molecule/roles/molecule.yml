---
# The roles alone, with no matrix, on a bare Debian 12 in plays that become root.
ansible:
  playbooks:
    check: converge.yml
    converge: converge.yml
    verify: verify.yml
    side_effect: absent.yml
scenario:
  test_sequence: [destroy, create, check, converge, idempotence, check, verify, side_effect, destroy]

---
# A bare Debian 12, reached over SSH as a user with sudo.
scenario:
  test_sequence: [destroy, create, converge, idempotence, verify, destroy]

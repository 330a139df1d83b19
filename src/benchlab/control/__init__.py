"""What the playbooks do on the control node."""

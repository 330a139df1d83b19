"""Runs a study: what the playbooks decide on the control node, and the code that launches them."""

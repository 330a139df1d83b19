"""What runs on the benchmark host.

Ansible ships this package as a module utility, under another name, to the host's own Python (3.9
or later). So it uses relative imports only, and imports nothing of benchlab's but core.
"""

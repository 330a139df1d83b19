"""Runs servers and sysbench. Needs the host's PyMySQL, psutil and pyelftools."""

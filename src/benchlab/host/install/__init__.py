"""Puts server builds, allocators and sysbench on the host, and describes what is there."""

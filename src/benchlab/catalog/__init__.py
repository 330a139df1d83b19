"""Facts about servers, systems, vendors and workloads, as data."""

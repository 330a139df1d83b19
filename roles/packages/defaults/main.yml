---
# No default is safe.
# packages_names: [sysbench]

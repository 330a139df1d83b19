---
argument_specs:
  main:
    short_description: Load each data set that the host lacks, count it, and keep a snapshot.
    options:
      dataset_required:
        type: bool
        description: Whether a failed load fails the host. If not, only the variants that need that data fail.

---
argument_specs:
  enrol:
    short_description: Fetch what an interrupted run left, and record the host in the results folder.
    options: &options
      benchmark_retry_failed:
        type: bool
        description: Measure again what is neither ok nor skipped. Defaults to `retry_failed`.
  main:
    short_description: Measure what the results folder lacks, fetching each start as it ends.
    options: *options
  close:
    short_description: Write the report, and fail unless every measurement is ok or skipped.

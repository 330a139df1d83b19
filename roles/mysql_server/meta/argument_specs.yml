---
argument_specs:
  main:
    short_description: Leave the matrix's first variant running, and prove it.
    description: >-
      The entry point `configure` writes my.cnf for any one start, from `mysql_server_config`
      (path, options, malloc_lib, huge_pages), and reserves the huge pages that it wants.
    options:
      lab_host_study: {type: dict, required: true, description: Set by the role lab_host.}

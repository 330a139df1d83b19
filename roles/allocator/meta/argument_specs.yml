---
argument_specs:
  main:
    short_description: Install the study's allocators side by side, and set allocator_installed
    description:
      - Needs the lab_host role first. The software role has the settings for mirrors and keys.
    options: {}
  inspect:
    short_description: Set allocator_installed without installing anything
    options: {}

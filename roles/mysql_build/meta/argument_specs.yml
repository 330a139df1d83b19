---
argument_specs:
  main:
    short_description: Install the study's server builds side by side, and set mysql_build_installed
    description:
      - Needs the lab_host role first. The software role has the settings for mirrors and keys.
    options: {}
  inspect:
    short_description: Set mysql_build_installed without installing anything
    options: {}

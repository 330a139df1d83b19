---
argument_specs:
  main:
    short_description: Install the distribution's packages that are missing
    description:
      - Needs root only when a package is missing. Starts and restarts no service, and removes no package.
    options:
      packages_names:
        type: list
        elements: str
        required: true
        description: The packages, as this host's distribution names them.

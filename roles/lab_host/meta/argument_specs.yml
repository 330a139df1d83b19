---
argument_specs:
  preflight:
    short_description: Read the matrix, and refuse a host that cannot hold it. Changes nothing on the host.
    options:
      lab_host_matrix: {type: str, description: A matrix file or the name of a shipped one. Defaults to `matrix`.}
      lab_host_matrix_set: {type: list, elements: str, description: KEY=YAML overrides. Defaults to `matrix_set`.}
      lab_host_results_dir: {type: str, description: The results folder. Defaults to `results_dir`.}
      lab_host_smoke: {type: bool, description: Shrink the matrix. Defaults to `smoke`.}
      lab_host_purpose: {type: str, choices: [run, provision, up], description: What the host is taken for.}
      benchlab_root: {type: str, required: true, description: Where the lab keeps everything on the host.}
      benchlab_share_host: {type: bool, required: true, description: Run beside a lab with another root.}
  main:
    short_description: Take the host for one study, and install what the runner needs.
    options:
      benchlab_port: {type: int, required: true, description: The server's port on loopback.}
  release:
    short_description: End what the lab runs, give back huge pages, and free the host.
    options:
      lab_host_only_lease: {type: str, description: Act only if this lease holds the host. Empty means any.}

---
argument_specs:
  main:
    short_description: Prepare a host for the lab and lock it, or remove the lab
    description: Sets lab_host_survey, which holds what the module lab_facts returns.
    options:
      lab_host_state:
        type: str
        choices: [present, absent]
        default: present
        description: Whether the lab should be on the host. absent also restores the kernel's settings.
      lab_host_lock:
        type: dict
        default: {}
        description: The lock to take, with an id and a description. In a study, it defaults to the study's.
      benchlab_root: &root
        type: str
        default: ""
        description: Where the lab keeps everything. Empty means /var/lib/benchlab for root, else ~/.local/share/benchlab.
      benchlab_share_host: &share_host
        type: bool
        default: false
        description: Whether to go on while a study under another root is using the host.
      benchlab_port: {type: int, default: 13306, description: The loopback port of a study's server.}
  preflight:
    short_description: The earlier name of the entry point preflight of the role benchmark
    options:
      lab_host_matrix: {type: str, description: A matrix file or the name of a shipped one. Defaults to `matrix`.}
      lab_host_matrix_set: {type: list, elements: str, description: KEY=YAML overrides. Defaults to `matrix_set`.}
      lab_host_results_dir: {type: str, description: The results folder. Defaults to `results_dir`.}
      lab_host_smoke: {type: bool, description: Shrink the matrix. Defaults to `smoke`.}
      lab_host_purpose: {type: str, choices: [run, provision, up], default: run, description: What the host is locked for.}
      benchlab_root: *root
      benchlab_share_host: *share_host
  release:
    short_description: End a study's processes, give back its huge pages, and unlock the host
    options:
      lab_host_only_lease: {type: str, default: "", description: Act only if the lock has this id. Empty means any lock.}
      benchlab_root: *root

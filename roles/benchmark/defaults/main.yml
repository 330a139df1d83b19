---
# The short names are what users give with -e. Earlier releases had the names that begin with lab_host_.
benchmark_matrix: "{{ lab_host_matrix | default(matrix | default('')) }}"
benchmark_matrix_set: "{{ lab_host_matrix_set | default(matrix_set | default([])) }}"
benchmark_results_dir: "{{ lab_host_results_dir | default(results_dir | default('')) }}"
benchmark_smoke: "{{ lab_host_smoke | default(smoke | default(false)) }}"
benchmark_purpose: "{{ lab_host_purpose | default('run') }}"
benchmark_retry_failed: "{{ retry_failed | default(false) }}"

# A matrix that has been read already. The benchlab command passes its own in this way.
benchmark_matrix_json: ""

# If false, a load that fails is a warning, and only the variants that need its data fail.
benchmark_data_required: "{{ dataset_required | default(true) }}"

# The port of the lab's server, for a matrix with `client: {connection: tcp}` or a load host.
benchlab_port: 13306  # noqa: var-naming[no-role-prefix]

# With a load host: this host's address on the network between the two. Empty means that the lab finds it.
benchlab_address: ""  # noqa: var-naming[no-role-prefix]

# The port on which the lab's agent listens on a load host.
benchlab_agent_port: 13307  # noqa: var-naming[no-role-prefix]

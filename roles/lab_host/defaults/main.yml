---
# The short names are what users give with -e.
lab_host_matrix: "{{ matrix | default('') }}"
lab_host_matrix_set: "{{ matrix_set | default([]) }}"
lab_host_results_dir: "{{ results_dir | default('') }}"
lab_host_smoke: "{{ smoke | default(false) }}"

lab_host_purpose: run
lab_host_only_lease: ""

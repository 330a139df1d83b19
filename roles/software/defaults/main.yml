---
# These are set for the whole lab, so they carry its name and not the role's.
benchlab_root: ""  # noqa: var-naming[no-role-prefix]
benchlab_mirror: ""  # noqa: var-naming[no-role-prefix]
benchlab_conda_channel: conda-forge  # noqa: var-naming[no-role-prefix]
benchlab_boost_sums: {}  # noqa: var-naming[no-role-prefix]
benchlab_oracle_keys:  # noqa: var-naming[no-role-prefix]
  RPM-GPG-KEY-mysql: A4A9406876FCBD3C456770C88C718D3B5072E1F5
  RPM-GPG-KEY-mysql-2022: 859BE8D7C586F538430B19C2467B942D3A79BD29
  RPM-GPG-KEY-mysql-2025: BCA43417C3B485DD128EC6D4B7B3B788A8D3785C

# software_kind: build, allocator or sysbench
software_install: true
software_state: present
software_sysbench: {}

# Unless they are given, these follow the variables of the role for that kind.
software_entries: >-
  {{ {'build': mysql_build_builds | default({}),
      'allocator': allocator_libraries | default({}),
      'sysbench': software_sysbench}[software_kind] }}
software_profiled: "{{ (sysbench_perf if software_kind == 'sysbench' else mysql_build_profiled) | default(false) }}"

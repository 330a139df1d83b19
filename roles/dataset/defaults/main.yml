---
# A name in mysql_build_builds. That build writes the files.
dataset_build: ""
dataset_tables: 4
dataset_rows: 100000
dataset_engine: innodb
# Server options that shape the files, such as innodb_page_size.
dataset_options: {}
dataset_state: present

# If false, a load that fails is only a warning.
dataset_required: true

# Empty means /var/lib/benchlab for root, and ~/.local/share/benchlab for anyone else.
benchlab_root: ""  # noqa: var-naming[no-role-prefix]
# Load even though a lab with another benchlab_root holds the host.
benchlab_share_host: false  # noqa: var-naming[no-role-prefix]

---
argument_specs:
  main:
    short_description: Load sysbench's tables once, count their rows, and keep a snapshot
    description: Needs the role mysql_build first. Installs sysbench, and sets the fact dataset_key.
    options:
      dataset_build: {type: str, default: "", description: The name of the build that writes the files.}
      dataset_tables: {type: raw, default: 4, description: How many tables to load.}
      dataset_rows: {type: raw, default: 100000, description: "How many rows each table has, such as 2000 or 10M."}
      dataset_engine: {type: str, choices: [innodb, rocksdb], default: innodb, description: The storage engine.}
      dataset_options: {type: dict, default: {}, description: "Server options that shape the files, such as innodb_page_size."}
      dataset_state: {type: str, choices: [present, absent], default: present, description: Whether the host should have the data set.}
      dataset_required: {type: bool, default: true, description: "Whether a failed load fails the host. If not, it is a warning."}
      benchlab_root:
        type: str
        default: ""
        description: Where the lab keeps everything. Empty means /var/lib/benchlab for root, else ~/.local/share/benchlab.
      benchlab_share_host: {type: bool, default: false, description: Whether to go on while a study under another root is using the host.}

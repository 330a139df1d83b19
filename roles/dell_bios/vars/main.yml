---
__dell_bios_idrac:
  address: "{{ dell_bios_address | string }}"
  username: "{{ dell_bios_username | string }}"
  password: "{{ dell_bios_password | string }}"
  validate_certs: "{{ dell_bios_validate_certs | bool }}"
  ca_path: "{{ dell_bios_ca_path and dell_bios_ca_path | expanduser | realpath }}"

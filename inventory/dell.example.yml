---
# Copy this file, put in your own addresses, and pass it with -i.
dell:
  hosts:
    r750.lab.example:
      ansible_user: bench  # root, or a user with sudo
      # The lab keeps its builds and data here. Put it on the disk that you want to measure.
      benchlab_root: /data/bench/benchlab

      # Only playbooks/bios.yml uses the remaining variables.
      dell_bios_address: idrac-r750.lab.example
      dell_bios_username: root
      dell_bios_password: "{{ lookup('ansible.builtin.env', 'IDRAC_PASSWORD') }}"
      # A new iDRAC has a self-signed certificate. Trust its issuer, or turn the check off.
      # dell_bios_ca_path: /etc/ssl/lab-ca.pem
      # dell_bios_validate_certs: false
      dell_bios_profile: PerfOptimized

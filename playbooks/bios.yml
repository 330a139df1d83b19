---
- name: Set the BIOS of Dell hosts through their iDRACs
  hosts: dell
  strategy: free
  gather_facts: false
  roles:
    - dell_bios

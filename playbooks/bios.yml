---
- name: Set the BIOS of Dell hosts through their iDRACs
  hosts: all
  strategy: free
  gather_facts: false
  pre_tasks:
    - name: Refuse an inventory without Dell hosts
      when: not groups.get('dell')
      ansible.builtin.fail:
        msg: The inventory has no host in the group dell. See inventory/dell.example.yml, and pass yours with -i.
  roles:
    - role: benchlab.mysql.dell_bios
      when: "'dell' in group_names"

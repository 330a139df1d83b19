---
- name: End the lab's processes and free the host
  benchlab.mysql.benchlab_host:
    do: release
    root: "{{ benchlab_root }}"
    given:
      lease_id: "{{ lab_host_only_lease }}"
  register: lab_host_released

- name: Give back huge pages
  when: lab_host_released.huge_pages_held
  become: true
  benchlab.mysql.benchlab_host:
    do: give_back_huge_pages
    root: "{{ lab_host_released.root }}"

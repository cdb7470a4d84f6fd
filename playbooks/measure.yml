---
- name: Measure one workload on prepared targets
  hosts: targets
  gather_facts: false
  become: true
  # Targets may share a load host.
  serial: 1
  vars_files: [vars/groups.yml]
  roles:
    - patchcost
    - facts
    - role: workload
      workload_load_host: "{{ load_host }}"

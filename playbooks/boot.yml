---
- name: Boot a variant once on prepared targets
  hosts: targets
  gather_facts: false
  become: true
  vars_files: [vars/groups.yml]
  roles:
    - patchcost
    - role: facts
      facts_load_host_names: "{{ load_hosts }}"
    - boot

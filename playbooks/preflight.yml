---
- name: Look at every host, changing nothing
  hosts: targets:loadgens
  gather_facts: false
  no_log: false
  become: true
  vars_files: [vars/groups.yml]
  pre_tasks:
    - name: Report the host's groups
      ansible.builtin.set_stats:
        per_host: true
        aggregate: false
        data:
          target: "{{ is_target }}"
          loadgen: "{{ inventory_hostname in load_hosts }}"
  roles:
    - patchcost
  tasks:
    # Each check of a role's arguments is a fork for each host, and these roles get theirs from here.
    - name: Probe the host
      ansible.builtin.import_role:
        name: patchcost_facts
        tasks_from: probe
        rolespec_validate: false

    - name: Look further
      ansible.builtin.import_role:
        name: patchcost_preflight
        rolespec_validate: false
      vars:
        preflight_target: "{{ is_target }}"
        preflight_load_host: "{{ load_host }}"

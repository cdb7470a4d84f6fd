---
- name: Undo a variant's settings, so that another can be tried in the same boot
  hosts: targets
  gather_facts: false
  no_log: false
  become: true
  roles:
    - patchcost
  tasks:
    - name: Put back
      ansible.builtin.import_role:
        name: patchcost_boot
        tasks_from: put_back

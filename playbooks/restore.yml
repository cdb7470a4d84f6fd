---
- name: Put every host back as it was
  hosts: targets:loadgens
  gather_facts: false
  become: true
  roles:
    - patchcost
  tasks:
    - name: Wait
      ansible.builtin.import_role:
        name: boot
        tasks_from: wait

    - name: Restore
      ansible.builtin.import_role:
        name: restore

---
- name: Stage microcode on prepared targets, for trial boots alone
  hosts: targets
  gather_facts: false
  become: true
  roles:
    - patchcost
    - facts
    - microcode

---
- name: Survey every host, changing nothing
  hosts: all
  gather_facts: false
  become: true
  # A slow host holds up no other.
  strategy: free
  pre_tasks:
    - name: Report the host's groups
      ansible.builtin.set_stats:
        per_host: true
        aggregate: false
        data:
          groups: "{{ group_names }}"
          service: "{{ patchcost_service | default('') }}"
          address: "{{ ansible_host | default(inventory_hostname) }}"
  roles:
    - patchcost
    - survey

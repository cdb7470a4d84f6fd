---
- name: Install the workloads' tools
  ansible.builtin.include_role:
    name: patchcost_packages
  vars:
    prepare_tools: "{{ patchcost_facts | patchcost.core.workload_tools(patchcost_workloads, workload_side, prepare_boot) }}"
    packages_names: "{{ prepare_tools.packages }}"
    packages_settings: "{{ prepare_tools.settings }}"
    packages_borrowed: "{{ prepare_tools.borrowed }}"
    packages_aliases: "{{ prepare_tools.aliases }}"
  when: prepare_tools.values() | select | list | length > 0

- name: Set up each workload
  ansible.builtin.include_role:
    name: patchcost_workload
    tasks_from: setup
  loop: "{{ patchcost_workloads }}"
  loop_control:
    loop_var: workload_use

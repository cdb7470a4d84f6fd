---
- name: Measure
  ansible.builtin.include_tasks: measure.yml
  when: not workload_profile

- name: Profile each case
  ansible.builtin.include_tasks: profile.yml
  vars:
    workload_run: 1
  loop: "{{ workload_plan.cases if workload_profile else [] }}"
  loop_control:
    loop_var: workload_case
    label: "{{ workload_case.name }}"

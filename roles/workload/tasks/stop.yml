---
- name: Stop {{ workload_plan.name }}
  patchcost_script:
    src: [server-lib.sh, stop.sh]
    with: "{{ workload_on_target }}"
  when: workload_plan.server | length > 0

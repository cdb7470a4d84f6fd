---
- name: Stop {{ workload_plan.name }}
  patchcost_script:
    src: [process-lib.sh, stop.sh]
    with: "{{ workload_on_target }}"
  when: workload_plan.starts or workload_plan.cases | map(attribute='background') | select | list | length > 0
  tags: [stops]

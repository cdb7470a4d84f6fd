---
- name: Find the rate of {{ workload_plan.name ~ ' ' ~ workload_case.name }}
  patchcost_script:
    src: [run.sh]
    with: "{{ workload_on_client | combine({'COMMAND': workload_case.warmup, 'OPERATIONS': workload_plan.pilot_operations}) }}"
    privileged: "{{ not workload_plan.remote_client }}"
  delegate_to: "{{ workload_client }}"
  when: workload_plan.pilot_operations is not none
  register: workload_pilot

- name: Renew the safety timer
  patchcost_script:
    src: [hold.sh]
    with: "{{ workload_on_target | combine({'LIMIT': workload_limit}) }}"
  # A short warm-up fits in the time that the last step has left.
  when: workload_plan.warmup_seconds * 10 > patchcost_safety_seconds | int

- name: Warm up {{ workload_plan.name ~ ' ' ~ workload_case.name }}
  patchcost_script:
    src: [run.sh]
    with: "{{ workload_on_client | combine({'COMMAND': workload_case.warmup, 'OPERATIONS': workload_count}) }}"
    privileged: "{{ not workload_plan.remote_client }}"
  vars:
    workload_count: "{{ workload_pilot | patchcost_operations_for(workload_plan.reader, workload_plan.warmup_seconds) }}"
  delegate_to: "{{ workload_client }}"
  register: workload_warmed

- name: Repeat the run
  ansible.builtin.include_tasks: run.yml
  vars:
    workload_count: "{{ workload_warmed | patchcost_operations_for(workload_plan.reader, workload_plan.seconds) if workload_pilot is not skipped else none }}"
  loop: "{{ range(1, workload_runs | int + 1) | list }}"
  loop_control:
    loop_var: workload_run

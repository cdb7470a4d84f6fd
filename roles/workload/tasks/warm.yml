---
- name: Start the background load
  patchcost_script:
    src: [process-lib.sh, background.sh]
    with: "{{ workload_on_target | combine({'COMMAND': workload_case.background}) }}"
  when: workload_case.background | length > 0
  tags: [background]

- name: Renew the safety timer
  patchcost_script:
    src: [hold.sh]
    with: "{{ workload_on_target | combine({'LIMIT': workload_case.limit}) }}"
  # A short warm-up fits in the time that the last step has left.
  when: workload_case.saved.seconds is none or workload_plan.warmup_seconds * 10 > patchcost_safety_seconds | int
  tags: [long]

- name: Find the rate of {{ workload_plan.name ~ ' ' ~ workload_case.name }}
  patchcost_script:
    src: [client-lib.sh, warm.sh]
    with: "{{ workload_on_client | combine(workload_warming, {'OPERATIONS': workload_plan.pilot_operations}) }}"
    privileged: "{{ not workload_plan.remote_client }}"
  vars: &warming
    workload_warming:
      COMMAND: "{{ workload_case.warmup }}"
      RESULTS: "{{ workload_case.results if workload_plan.pilot_operations else '' }}"
      LIMIT: "{{ workload_case.limit }}"
    workload_piloted: "{{ workload_pilot | patchcost_operations_for(workload_case.saved, workload_plan.warmup_seconds) }}"
    workload_first_count: "{{ workload_piloted if workload_plan.pilot_operations else none }}"
  delegate_to: "{{ workload_client }}"
  when: workload_plan.pilot_operations is not none
  register: workload_pilot
  tags: [counted]

- name: Warm up {{ workload_plan.name ~ ' ' ~ workload_case.name }}
  patchcost_script:
    src: [client-lib.sh, warm.sh]
    with: "{{ workload_on_client | combine(workload_warming, {'OPERATIONS': workload_first_count}) }}"
    privileged: "{{ not workload_plan.remote_client }}"
  vars: *warming
  delegate_to: "{{ workload_client }}"
  when: workload_case.warmup | length > 0
  register: workload_warmed

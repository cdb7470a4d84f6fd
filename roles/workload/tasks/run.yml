---
- name: Read the target's counters
  patchcost_script:
    src: [hold.sh, before.sh]
    with: "{{ workload_on_target | combine({'LIMIT': workload_limit}) }}"
  when: workload_plan.remote_client
  register: workload_before

- name: Run {{ workload_plan.name ~ ' ' ~ workload_case.name ~ ', ' ~ workload_run ~ ' of ' ~ workload_runs }}
  patchcost_script:
    src: [run.sh]
    with: "{{ workload_on_client | combine({'COMMAND': workload_case.load, 'OPERATIONS': workload_count}) }}"
    privileged: "{{ not workload_plan.remote_client }}"
  delegate_to: "{{ workload_client }}"
  register: workload_ran

- name: Read the target's counters again
  patchcost_script:
    src: [server-lib.sh, after.sh]
    with: "{{ workload_on_target }}"
  when: workload_plan.remote_client
  register: workload_after

- name: Save the run
  patchcost_save:
    into: "{{ workload_output }}"
    run: "{{ workload_labels | combine(workload_facts) }}"
    client: "{{ workload_ran.sections }}"
    target: "{{ workload_before.sections | default({}) | combine(workload_after.sections | default({})) }}"
    versions: ["{{ workload_started.sections }}", "{{ workload_checked.results[0].sections }}"]
  vars:
    workload_facts:
      host: "{{ inventory_hostname }}"
      workload: "{{ workload_plan.name }}"
      case: "{{ workload_case.name }}"
      run: "{{ workload_run }}"
      reader: "{{ workload_plan.reader }}"
      command: "{{ workload_case.load }}"
      seconds: "{{ workload_plan.seconds }}"
      operations: "{{ workload_count }}"
      client: "{{ workload_load_host if workload_plan.remote_client else none }}"

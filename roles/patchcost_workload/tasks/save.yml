---
- name: Save the run
  patchcost.core.save:
    into: "{{ workload_output }}"
    run: "{{ workload_labels | combine(workload_case.saved, workload_record) }}"
    client: "{{ workload_printed[0] }}"
    more_clients: "{{ dict(workload_plan.more_clients | zip(workload_printed[1:])) }}"
    target: "{{ workload_before.sections | default({}) | combine(workload_after.sections | default({})) }}"
    versions: ["{{ workload_started.sections }}", "{{ workload_checked.sections | default({}) }}"]
    site: "{{ workload_plan.site }}"
    profile: "{{ workload_folded.sections if workload_profile else none }}"

---
workload_target: "{{ inventory_hostname if workload_side == 'target' else '' }}"
workload_plan: "{{ workload_use | patchcost.core.workload_plan(patchcost_site, workload_secret, workload_client_state_dir, workload_target) }}"
# A task that is not always needed has its step's name in `when` and as its tag, by which the runner leaves it out.
workload_steps: "{{ workload_plan | patchcost.core.workload_steps(workload_profile, patchcost_safety_seconds, workload_case | default(none)) }}"
workload_client: "{{ workload_load_host if workload_plan.remote_client and workload_side == 'target' else inventory_hostname }}"
workload_clients: "{{ [workload_client] + workload_plan.more_clients }}"
workload_on_target: "{{ workload_plan.on_target | combine({'BOOT_ID': workload_boot_id}) }}"
workload_on_client: "{{ workload_plan.on_client | combine({'BOOT_ID': workload_boot_id, 'PIN': workload_pin}) }}"
workload_lifetime: "{{ workload_plan.limit * (workload_runs | int + 2) + 600 }}"
workload_server:
  SOURCES: "{{ workload_plan.sources }}"
  OPEN_PORT: "{{ workload_plan.site.port }}"
  PIN: "{{ workload_pin }}"
  LIFETIME: "{{ workload_lifetime }}"
  PROFILE_JAVA_OPTIONS: "{{ workload_java_options if workload_profile else '' }}"
workload_start: {START_MS: "{{ workload_chosen.sections.start | trim if workload_plan.more_clients else '' }}"}
workload_printed: "{{ workload_collected.results | map(attribute='sections') | list if workload_plan.more_clients else [workload_ran.sections] }}"
workload_watching: [quiet/quiet-lib.sh, quiet/watch.sh]
workload_count: "{{ workload_warmed.sections | patchcost.core.operations_for(workload_case.saved, workload_plan.seconds) if workload_plan.counted else none }}"
workload_title: "{{ 'a short test of ' if 'sizing' in workload_labels else '' }}{{ workload_plan.name }} {{ workload_case.name }}"
workload_record:
  host: "{{ inventory_hostname }}"
  workload: "{{ workload_plan.name }}"
  run: "{{ workload_run }}"
  operations: "{{ workload_count }}"
  client: "{{ workload_load_host if workload_plan.remote_client else none }}"
  pin: "{{ workload_pin }}"
  ticks: "{{ patchcost_facts.ticks | int }}"
# What lets perf name a JVM's compiled methods. It costs a little, so only the profiled run has it.
workload_java_options: -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+IgnoreUnrecognizedVMOptions

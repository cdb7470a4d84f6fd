---
workload_target: "{{ inventory_hostname if workload_side == 'target' else '' }}"
workload_plan: "{{ workload_use | patchcost_workload_plan(patchcost_site, workload_secret, workload_client_state_dir, workload_target) }}"
workload_client: "{{ workload_load_host if workload_plan.remote_client and workload_side == 'target' else inventory_hostname }}"
workload_on_target:
  WORK: "{{ workload_plan.work }}"
  BOOT_ID: "{{ workload_boot_id }}"
  MORE_PATH: "{{ workload_plan.path }}"
  SECRET: "{{ workload_secret }}"
  LIFETIME: "{{ workload_plan.start_seconds + workload_plan.limit * (workload_runs | int + 2) + 600 }}"
workload_on_client:
  REMOTE: "{{ workload_plan.remote_client }}"
  WORK: "{{ workload_plan.client_work }}"
  BOOT_ID: "{{ '' if workload_plan.remote_client else workload_boot_id }}"
  MORE_PATH: "{{ workload_plan.path }}"
  SECRET: "{{ workload_secret }}"
  OPEN_FILES: "{{ workload_plan.open_files }}"
  PIN: "{{ '' if workload_plan.remote_client else workload_pin }}"
workload_check:
  CHECKS: "{{ workload_plan.checks }}"
  CHECK_PATIENCE: "{{ workload_plan.start_seconds if workload_plan.starts or workload_plan.remote_client else 0 }}"
workload_watching: [quiet/quiet-lib.sh, quiet/watch.sh]
workload_count: "{{ workload_warmed | patchcost_operations_for(workload_case.saved, workload_plan.seconds) if workload_plan.pilot_operations else none }}"
workload_record:
  host: "{{ inventory_hostname }}"
  workload: "{{ workload_plan.name }}"
  run: "{{ workload_run }}"
  operations: "{{ workload_count }}"
  client: "{{ workload_load_host if workload_plan.remote_client else none }}"
# What lets perf name a JVM's compiled methods. It costs a little, so only the profiled run has it.
workload_java_options: -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+IgnoreUnrecognizedVMOptions

---
workload_plan: "{{ workload_use | patchcost_workload_plan(patchcost_site, workload_secret) }}"
workload_client: "{{ workload_load_host if workload_plan.remote_client else inventory_hostname }}"
workload_on_target:
  WORK: "{{ workload_plan.work }}"
  BOOT_ID: "{{ workload_boot_id }}"
workload_on_client:
  WORK: "{{ '' if workload_plan.remote_client else workload_plan.work }}"
  BOOT_ID: "{{ '' if workload_plan.remote_client else workload_boot_id }}"
  SECRET: "{{ workload_secret }}"
  OPEN_FILES: "{{ workload_plan.open_files }}"
  LIMIT: "{{ workload_limit }}"
workload_limit: "{{ [workload_plan.seconds, workload_plan.warmup_seconds] | max * 5 + 60 }}"

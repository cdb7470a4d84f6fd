---
- name: Start {{ workload_plan.name }}
  patchcost_script:
    src: "{{ ['process-lib.sh', 'folder-lib.sh', 'start.sh', 'versions.sh'] + (workload_opening if workload_plan.opens else []) }}"
    with: "{{ workload_on_target | combine(workload_server) }}"
  vars:
    workload_opening: [firewall/firewall-lib.sh, firewall/open.sh]
    workload_server:
      SOURCE: "{{ workload_plan.site.source }}"
      OPEN_PORT: "{{ workload_plan.site.port }}"
      PIN: "{{ workload_pin }}"
      FILES: "{{ workload_plan.files }}"
      SERVER: "{{ workload_plan.server }}"
      START: "{{ workload_plan.start }}"
      STOP: "{{ workload_plan.stop }}"
      SERVICE: "{{ workload_plan.service }}"
      PORT: "{{ workload_plan.listens_on }}"
      PATIENCE: "{{ workload_plan.start_seconds }}"
      OPEN_FILES: "{{ workload_plan.open_files }}"
      PROFILE_JAVA_OPTIONS: "{{ workload_java_options if workload_profile else '' }}"
      VERSIONS: "{{ workload_plan.versions.target }}"
  register: workload_started

- name: Check the answers of {{ workload_plan.name }}
  patchcost_script:
    src: [folder-lib.sh, check.sh, versions.sh]
    with: "{{ workload_on_client | combine(workload_check) }}"
    privileged: "{{ not workload_plan.remote_client }}"
  vars:
    workload_check:
      FILES: "{{ workload_plan.client_files }}"
      CHECKS: "{{ workload_plan.checks }}"
      PATIENCE: "{{ workload_plan.start_seconds if workload_plan.starts or workload_plan.remote_client else 0 }}"
      VERSIONS: "{{ workload_plan.versions.client }}"
  delegate_to: "{{ workload_client }}"
  register: workload_checked

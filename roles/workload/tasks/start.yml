---
- name: Configure {{ workload_plan.name }}
  patchcost_script:
    src: [write.sh]
    with: "{{ workload_on_target | combine({'NAME': item.key, 'TEXT': item.value}) }}"
  loop: "{{ workload_plan.files | dict2items }}"
  loop_control:
    label: "{{ item.key }}"

- name: Start {{ workload_plan.name }}
  patchcost_script:
    src: [server-lib.sh, start.sh, versions.sh]
    with: "{{ workload_on_target | combine(workload_server) }}"
  vars:
    workload_server:
      SERVER: "{{ workload_plan.server }}"
      OPEN_FILES: "{{ workload_plan.open_files }}"
      VERSIONS: "{{ workload_plan.versions.target }}"
  register: workload_started

- name: Check the answers of {{ workload_plan.name }}
  patchcost_script:
    src: [check.sh, versions.sh]
    with: "{{ workload_on_client | combine(workload_check) }}"
    privileged: "{{ not workload_plan.remote_client }}"
  vars:
    workload_check:
      COMMAND: "{{ item.command }}"
      ANSWER: "{{ item.answer }}"
      PATIENCE: "{{ 20 if workload_plan.server else 0 }}"
      VERSIONS: "{{ workload_plan.versions.client }}"
  delegate_to: "{{ workload_client }}"
  loop: "{{ workload_plan.checks }}"
  loop_control:
    label: "{{ item.answer }}"
  register: workload_checked

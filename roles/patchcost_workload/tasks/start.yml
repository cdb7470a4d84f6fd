---
# A client on the target makes its checks in the same call.
- name: Start {{ workload_plan.name }}
  patchcost.core.script:
    src: "{{ workload_starting + ([] if workload_plan.remote_client else ['check.sh']) + ['versions.sh'] }}"
    with: "{{ workload_on_target | combine(workload_plan.start, workload_server) }}"
  vars:
    workload_opening: [firewall/firewall-lib.sh, firewall/open.sh]
    workload_starting: "{{ ['process-lib.sh', 'folder-lib.sh', 'start.sh'] + (workload_opening if workload_plan.opens else []) }}"
  register: workload_started

- name: Check the answers of {{ workload_plan.name }}
  patchcost.core.script:
    src: [folder-lib.sh, check.sh, versions.sh]
    with: "{{ workload_on_client | combine(workload_plan.check) }}"
    privileged: false
  delegate_to: "{{ workload_client }}"
  when: workload_steps.remote_client
  register: workload_checked
  tags: [remote_client]

- name: Check them from the other load hosts
  patchcost.core.script:
    src: [folder-lib.sh, check.sh]
    with: "{{ workload_on_client | combine(workload_plan.check) }}"
    privileged: false
  delegate_to: "{{ item }}"
  loop: "{{ workload_plan.more_clients }}"
  when: workload_steps.more_clients
  tags: [more_clients]

---
- name: Choose when the clients start
  patchcost.core.script:
    src: [renew.sh, choose-start.sh]
    with: "{{ workload_on_target | combine({'LIMIT': workload_case.limit, 'MEETING_MS': workload_plan.meeting_ms}) }}"
  when: workload_steps.more_clients
  register: workload_chosen
  tags: [more_clients]

- name: Launch the clients
  patchcost.core.script:
    src: [start-lib.sh, launch.sh]
    with: "{{ workload_on_client | combine(workload_case.run, workload_start, {'OPERATIONS': '', 'PROGRAM': workload_program}) }}"
    privileged: false
  vars:
    workload_program: "{{ query('ansible.builtin.file', 'client-lib.sh', 'counters-lib.sh', 'run.sh') }}"
  delegate_to: "{{ item }}"
  loop: "{{ workload_clients }}"
  when: workload_steps.more_clients
  tags: [more_clients]

- name: Read the target's counters
  patchcost.core.script:
    src: [renew.sh, counters-lib.sh, start-lib.sh, before.sh]
    with: "{{ workload_on_target | combine(workload_start, {'LIMIT': workload_case.limit}) }}"
  when: workload_steps.remote_client
  register: workload_before
  tags: [remote_client]

- name: Run {{ workload_title ~ ', ' ~ workload_run ~ ' of ' ~ workload_runs }}
  patchcost.core.script:
    src: "{{ ['client-lib.sh', 'counters-lib.sh', 'run.sh'] + ([] if workload_plan.remote_client else workload_watching) }}"
    with: "{{ workload_on_client | combine(workload_case.run, {'OPERATIONS': workload_count}) }}"
    privileged: "{{ not workload_plan.remote_client }}"
  delegate_to: "{{ workload_client }}"
  when: workload_steps.one_client
  register: workload_ran
  tags: [one_client]

- name: Wait for the clients of {{ workload_title ~ ', ' ~ workload_run ~ ' of ' ~ workload_runs }}
  patchcost.core.script:
    src: [collect.sh]
    with: "{{ workload_on_client }}"
    privileged: false
  delegate_to: "{{ item }}"
  loop: "{{ workload_clients }}"
  when: workload_steps.more_clients
  register: workload_collected
  tags: [more_clients]

- name: Read the target's counters again
  patchcost.core.script:
    src: "{{ ['process-lib.sh', 'counters-lib.sh', 'after.sh'] + workload_watching }}"
    with: "{{ workload_on_target }}"
  when: workload_steps.remote_client
  register: workload_after
  tags: [remote_client]

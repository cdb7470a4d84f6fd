---
- name: Lock the target, hold its other managers and drain it
  ansible.builtin.include_role:
    name: "{{ prepare_role }}"
  # Even a skipped task costs a fork, so a role with nothing to do is left out.
  loop: "{{ ['patchcost_claim', managers_units | default([]) and 'patchcost_managers', patchcost_drain and 'patchcost_drain'] | select | list }}"
  loop_control:
    loop_var: prepare_role

- name: Install and try the servers
  ansible.builtin.import_tasks: workloads.yml
  vars:
    workload_side: target
    workload_load_host: "{{ prepare_load_host }}"
    prepare_boot: "{{ patchcost_boot }}"

- name: Install the profiler
  ansible.builtin.include_role:
    name: patchcost_profile
  when: patchcost_profile
  tags: [profile]

- name: Measure the host's idle load
  patchcost.core.script:
    src: [quiet/quiet-lib.sh, quiet/idle-load.sh]
  when: patchcost_boot != 'none' and patchcost_settle_seconds | int > 0
  tags: [reboot]

- name: Set up trial boots
  ansible.builtin.include_role:
    name: patchcost_boot
    tasks_from: setup
  vars:
    boot_installs: "{{ patchcost_kernels | patchcost.core.installs_kernels }}"
  when: patchcost_boot != 'none'
  tags: [reboot]

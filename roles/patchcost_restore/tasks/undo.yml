---
- name: Stop our server
  patchcost.core.script:
    src: [workload/process-lib.sh, stop-server.sh]

- name: Leave the trial
  ansible.builtin.include_tasks: leave_trial.yml
  when: restore_plan.reboot or restore_plan.methods | length > 0

- name: List the packages
  patchcost.core.script:
    src: "{{ restore_host.package_scripts + ['packages/services.sh', 'packages/list.sh'] }}"
    with: "{{ restore_common }}"
  when: restore_plan.packages
  register: restore_listed

# Before the loader's pin goes, or one of them would be the default.
- name: Remove our kernels
  patchcost.core.script:
    src: "{{ restore_removing }}"
    with: "{{ restore_common | combine(restore_packages.kernels, {'RELEASES': restore_plan.kernels}) }}"
  when: restore_plan.kernels | length > 0
  register: restore_kernels

- name: Remove our boot entry
  patchcost.core.script:
    src: ["boot/{{ item.script }}", boot/undo.sh]
    with: "{{ restore_common | combine(item.variables) }}"
  loop: "{{ restore_plan.methods }}"

- name: Undo the firewall rule, the tuning and the holds
  patchcost.core.script:
    src: [runtime-undo.sh]
    with: "{{ restore_common }}"
  when: restore_plan.runtime_changes

- name: Undrain
  ansible.builtin.include_tasks:
    file: "{{ patchcost_task_files.undrain }}"
    apply: {no_log: "{{ patchcost_user_no_log }}"}
  when: restore_plan.drained and patchcost_undrain | length > 0

# After the undrain tasks, which may need the Python that we installed.
- name: Remove our other packages
  patchcost.core.script:
    src: "{{ restore_removing }}"
    with: "{{ restore_common | combine(restore_packages.tools, {'RELEASES': []}) }}"
  when: (restore_packages.tools.PURGE + restore_packages.tools.NAMES) | length > 0
  register: restore_tools

- name: Remove our files and the lock
  patchcost.core.script:
    src: "{{ restore_host.package_scripts + ['release.sh'] }}"
    with: "{{ restore_common | combine(restore_plan.files) }}"

---
- name: Make the workload's folder
  ansible.builtin.import_tasks: folder.yml
  when: workload_side == 'target' or workload_plan.remote_client

# Found now, a firewall or a broken server costs no reboot.
- name: Try the workload
  when: workload_side == 'target'
  block:
    - name: Start and check
      ansible.builtin.import_tasks: start.yml
  always:
    - name: Stop
      ansible.builtin.import_tasks: stop.yml

---
- name: Set up {{ workload_plan.name }}
  patchcost_script:
    src: [setup.sh]
    with: "{{ workload_on_target | combine({'SETUP': workload_plan.setup}) }}"

# Found now, a firewall or a broken server costs no reboot.
- name: Try the workload
  block:
    - name: Start and check
      ansible.builtin.import_tasks: start.yml
  always:
    - name: Stop
      ansible.builtin.import_tasks: stop.yml

---
- name: Take the host out of service
  when: patchcost_task_files.drain | length > 0
  block:
    - name: Record that it is drained
      patchcost_script:
        src: [record.sh]

    - name: Drain
      ansible.builtin.include_tasks: "{{ patchcost_task_files.drain }}"

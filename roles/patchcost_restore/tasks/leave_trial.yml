---
- name: Clear the one-shot boot
  patchcost.core.script:
    src: ["boot/{{ item.script }}", boot/disarm.sh]
    with: "{{ restore_common | combine(item.variables, {'RELEASES': restore_plan.kernels}) }}"
  loop: "{{ restore_plan.methods }}"

- name: Return to the normal boot
  when: restore_plan.reboot
  block:
    - name: Reboot to the normal entry
      patchcost.core.script:
        src: [boot/reboot-lib.sh, boot/reboot.sh]
        with: "{{ restore_common }}"
      register: restore_rebooted

    - name: Wait for the normal boot
      patchcost.core.wait:
        old_boot_id: "{{ restore_rebooted.sections.boot_id | trim }}"
        timeout: "{{ patchcost_reboot_timeout }}"
        power_cycle: "{{ patchcost_power_cycle }}"

    - name: Read the normal boot's state
      patchcost.core.script:
        src: [facts/state.sh]
        read_only: true
      register: restore_state

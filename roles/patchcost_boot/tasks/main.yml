---
- name: Reboot into the trial
  patchcost.core.script:
    src: [reboot-lib.sh, "{{ boot_plan.script }}", arm.sh]
    with: "{{ boot_plan.variables | combine({'PROTECTED': patchcost_protected}) }}"
  when: boot_plan.script | length > 0 and not boot_is_shared
  register: boot_rebooted
  tags: [reboot]

- name: Wait for the boot
  patchcost.core.wait:
    old_boot_id: "{{ boot_rebooted.sections.boot_id | trim }}"
    timeout: "{{ boot_timeouts.boot }}"
    power_cycle: "{{ boot_timeouts.power_cycle }}"
    grace: "{{ boot_timeouts.grace }}"
  when: boot_rebooted is not skipped
  register: boot_waited
  tags: [reboot]

- name: Read the state
  patchcost.core.script:
    src: "{{ boot_libraries + ([boot_plan.script, 'after-boot.sh', 'quiet/tune.sh', 'set.sh'] if boot_plan.script else ['quiet/tune.sh']) + boot_reading }}"
    with: "{{ boot_plan.variables | combine(boot_settle_variables) }}"
  register: boot_state

- name: Report the state
  register: boot_report
  ansible.builtin.set_stats:
    per_host: true
    aggregate: false
    data:
      proof: "{{ boot_verdict }}"

- name: Prove the state
  ansible.builtin.fail:
    msg: "{{ boot_verdict.reason }}"
  when: boot_must_succeed and boot_verdict.reason | length > 0
  tags: [by_hand]

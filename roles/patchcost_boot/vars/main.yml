---
boot_plan: "{{ patchcost_facts | patchcost.core.boot_plan(patchcost_boot, boot_variant, boot_token, patchcost_protected, boot_microcode, boot_tuning) }}"
boot_setup: "{{ patchcost_facts | patchcost.core.boot_setup(patchcost_boot, boot_installs, patchcost_protected) }}"
boot_verdict: "{{ boot_state.sections | patchcost.core.boot_verdict(boot_plan, boot_variant, boot_tuning, boot_waited | default({}), patchcost_site) }}"
boot_libraries: [quiet/quiet-lib.sh, facts/settings-lib.sh, write-lib.sh]
boot_reading: [quiet/settle.sh, facts/state.sh, facts/settings.sh]
boot_settle_variables:
  SYSCTLS: "{{ boot_sysctls }}"
  SYSFS: "{{ boot_sysfs }}"
  WATCH: "{{ boot_sysctls | map('replace', '.', '/') | map('regex_replace', '^', '/proc/sys/') | list + boot_sysfs }}"
  SETTLE_SECONDS: "{{ patchcost_settle_seconds if boot_plan.script else 0 }}"
boot_timeouts:
  boot: "{{ patchcost_reboot_timeout }}"
  power_cycle: "{{ patchcost_power_cycle }}"
  grace: "{{ patchcost_safety_seconds | int + patchcost_reboot_timeout | int }}"

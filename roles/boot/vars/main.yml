---
boot_plan: "{{ patchcost_facts | patchcost_boot_trial(patchcost_boot, boot_variant, boot_token, patchcost_protected) }}"
boot_setup: "{{ patchcost_facts | patchcost_boot_setup(patchcost_boot, boot_installs, patchcost_protected) }}"
boot_proof: "{{ boot_state.sections | patchcost_trial_proof(boot_plan, boot_variant, boot_waited) }}"
boot_patience:
  timeout: "{{ patchcost_reboot_timeout }}"
  power_cycle: "{{ patchcost_power_cycle }}"
  grace: "{{ patchcost_safety_seconds | int + patchcost_reboot_timeout | int }}"

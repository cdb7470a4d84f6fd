---
boot_variant: {}
boot_token: "{{ (patchcost_facts.boot_id | hash('sha256'))[:16] }}"
boot_sysctls: "{{ boot_variant.sysctl | default({}) | list }}"
boot_sysfs: "{{ boot_plan.sysfs }}"
boot_is_shared: false
boot_must_succeed: true
boot_installs: false
boot_in_flight: false
boot_microcode: {}
boot_tuning: {}

---
# site.yml beside this file is a link to group_vars/all.yml. Loaded from here, that file beats these
# defaults and loses to any inventory, which no place that Ansible offers for group_vars would do.
patchcost_state_dir: /var/lib/patchcost
patchcost_port: 18080
patchcost_bind_address: ""
patchcost_dial_address: ""
patchcost_dial_port: 0
patchcost_load_address: ""
patchcost_loadgen: ""
patchcost_more_loadgens: []
patchcost_drives: 1
patchcost_settle_seconds: 120
patchcost_reboot_timeout: 900
patchcost_safety_seconds: 600
patchcost_power_cycle: "{{ power_cycle | default('') }}"
patchcost_drain: "{{ drain | default('') }}"
patchcost_undrain: "{{ undrain | default('') }}"
patchcost_quiet_ports: [22, 5666, 9100, 10050]
patchcost_hold_managers: false
patchcost_open_firewall: false
patchcost_allow_busy: false
patchcost_install_python: false
patchcost_keep_packages: false

patchcost_boot: auto
patchcost_workloads: []
patchcost_kernels: []
patchcost_profile: false
patchcost_campaign_id: by-hand
patchcost_known: {}
patchcost_protected: "{{ facts_load_hosts.results | default([]) | map(attribute='sections.boot_id') | map('trim') | list }}"

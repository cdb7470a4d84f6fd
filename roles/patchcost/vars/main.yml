---
patchcost_probed: "{{ facts_login.sections | combine(facts_probe.sections | default({}), facts_limited.sections | default({})) }}"
patchcost_facts: "{{ patchcost_known[inventory_hostname] | default(patchcost_probed) }}"
patchcost_summary: "{{ patchcost_facts | patchcost.core.summary }}"
patchcost_package_scripts: "{{ patchcost_summary.package_scripts }}"
patchcost_site_settings:
  state_dir: "{{ patchcost_state_dir }}"
  port: "{{ patchcost_port }}"
  bind_address: "{{ patchcost_bind_address }}"
  dial_address: "{{ patchcost_dial_address }}"
  dial_port: "{{ patchcost_dial_port }}"
  load_address: "{{ patchcost_load_address }}"
  more_load_hosts: "{{ patchcost_more_loadgens }}"
  quiet_ports: "{{ patchcost_quiet_ports }}"
  allow_busy: "{{ patchcost_allow_busy | bool }}"
  open_firewall: "{{ patchcost_open_firewall | bool }}"
patchcost_site: "{{ patchcost_facts | patchcost.core.site(patchcost_site_settings) }}"
patchcost_task_files:
  drain: "{{ patchcost_drain and [inventory_dir, patchcost_drain] | path_join }}"
  undrain: "{{ patchcost_undrain and [inventory_dir, patchcost_undrain] | path_join }}"
# Our plays turn no_log off, since the runner reads their results. The user's own tasks keep the user's setting.
patchcost_user_no_log: "{{ lookup('ansible.builtin.config', 'DEFAULT_NO_LOG') }}"

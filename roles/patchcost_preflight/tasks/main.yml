---
- name: Look up the kernels
  ansible.builtin.include_tasks: kernels.yml
  vars:
    preflight_packages: "{{ patchcost_kernels | map(attribute='package', default='') | select | list }}"
  when: preflight_packages | length > 0 and patchcost_package_scripts | length > 0

- name: Look up the workloads' packages
  patchcost.core.script:
    src: "{{ patchcost_package_scripts + ['unoffered.sh'] }}"
    with: {NAMES: "{{ preflight_wanted }}"}
    read_only: true
    privileged: "{{ facts_probe.rc | default(1) == 0 }}"
  vars:
    preflight_wanted: "{{ patchcost_facts | patchcost.core.wanted_packages(patchcost_workloads, patchcost_boot) }}"
  when: preflight_wanted | length > 0
  register: preflight_offer

- name: Try to connect from each load host
  patchcost.core.script:
    src: [dial.sh]
    with:
      ADDRESS: "{{ patchcost_site.address }}"
      PORT: "{{ patchcost_site.dial_port }}"
      FROM: "{{ '' if item == preflight_load_host else item }}"
    read_only: true
    privileged: false
  delegate_to: "{{ item }}"
  # A name that is not in the inventory is reported, and never contacted.
  loop: "{{ ([preflight_load_host] + patchcost_site.more_load_hosts | list) | select('in', groups.all) | list if preflight_dials else [] }}"
  vars:
    preflight_dials: "{{ preflight_load_host | length > 0 and (patchcost_workloads | patchcost.core.workload_needs).load_host }}"
  ignore_unreachable: true
  register: preflight_dial

- name: Look for traffic, firewalls, other managers and the BMC
  patchcost.core.script:
    src:
      - quiet/quiet-lib.sh
      - quiet/traffic.sh
      - firewall/firewall-lib.sh
      - firewall/find.sh
      - managers/find.sh
      - platform.sh
      - identity.sh
    with:
      SERVES: "{{ (patchcost_workloads | patchcost.core.workload_needs).serves }}"
      UNITS: "{{ patchcost_facts | patchcost.core.manager_units }}"
    read_only: true
    privileged: "{{ facts_probe.rc | default(1) == 0 }}"
  when: preflight_target
  register: preflight_site

- name: Report
  register: preflight_report
  ansible.builtin.set_stats:
    per_host: true
    aggregate: false
    data:
      facts: "{{ preflight_facts }}"
      probe_error: "{{ facts_probe.msg | default('') }}"
      site: "{{ preflight_facts | patchcost.core.site(patchcost_site_settings) }}"
      groups: "{{ group_names }}"
      all_groups: "{{ groups.keys() | list }}"
      drives: "{{ patchcost_drives | int }}"
      hold_managers: "{{ patchcost_hold_managers | bool }}"
      install_python: "{{ patchcost_install_python | bool }}"
      keep_packages: "{{ patchcost_keep_packages | bool }}"
      power: "{{ preflight_power_cycle | patchcost.core.power_probe(preflight_facts) }}"
      load_host: "{{ preflight_load_host }}"
      task_files: "{{ patchcost_task_files }}"
      safety_seconds: "{{ patchcost_safety_seconds | int }}"
  vars:
    preflight_power_cycle: "{{ patchcost_power_cycle if preflight_target and patchcost_boot != 'none' else '' }}"
    preflight_facts: "{{ patchcost_facts | combine(preflight_more | map(attribute='sections', default={}) | list) }}"
    preflight_more: "{{ [preflight_kernels, preflight_offer, preflight_site, preflight_dial.results | default([])] | flatten(1) }}"
    preflight_kernels: "{{ [preflight_lookup | default({}), preflight_order | default({})] }}"

- name: Show
  ansible.builtin.debug:
    msg: "{{ patchcost_summary }}"
  tags: [show]

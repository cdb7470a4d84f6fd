---
- name: Read the campaign file  # noqa: run-once[task]
  patchcost.core.plan_campaign:
    file: "{{ campaign_file }}"
  run_once: true
  register: campaign_needs

- name: Look at every host, changing nothing
  ansible.builtin.include_role:
    name: "{{ campaign_role }}"
  loop: [patchcost_facts, patchcost_preflight]
  loop_control:
    loop_var: campaign_role
  vars:
    preflight_target: "{{ inventory_hostname in campaign_targets }}"
    preflight_load_host: "{{ campaign_load_host }}"
    patchcost_workloads: "{{ campaign_needs.patchcost_workloads }}"
    patchcost_kernels: "{{ campaign_needs.patchcost_kernels }}"
    patchcost_boot: "{{ campaign_needs.patchcost_boot }}"
    facts_sysctls: "{{ campaign_needs.facts_sysctls }}"
    facts_sysfs: "{{ campaign_needs.facts_sysfs }}"
  when: inventory_hostname in campaign_targets + campaign_load_hosts

- name: Judge the hosts, and start the results folder  # noqa: run-once[task]
  patchcost.core.plan_campaign:
    file: "{{ campaign_file }}"
    hosts: {targets: "{{ campaign_targets }}", loadgens: "{{ campaign_load_hosts }}"}
    results: "{{ campaign_results }}"
    confirmed: "{{ campaign_confirmed }}"
  run_once: true
  register: campaign_plan

- name: Show the plan  # noqa: run-once[task]
  ansible.builtin.debug:
    msg: "{{ campaign_plan.msg }}"
  run_once: true

- name: Run the campaign
  ansible.builtin.include_tasks: hosts.yml
  when: inventory_hostname in campaign_plan.hosts | default({})

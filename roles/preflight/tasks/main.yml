---
- name: Look up the kernel packages
  patchcost_script:
    src: ["packages/{{ patchcost_family }}.sh", kernel/describe-package.sh]
    with: {NAMES: "{{ preflight_packages }}"}
    read_only: true
    privileged: false
  vars:
    preflight_packages: "{{ patchcost_kernels | map(attribute='package', default='') | select | list }}"
  when: preflight_packages | length > 0 and patchcost_family is not none
  register: preflight_lookup

- name: Try the path from the load host
  patchcost_script:
    src: [dial.sh]
    with:
      ADDRESS: "{{ patchcost_site.address }}"
      PORT: "{{ patchcost_site.dial_port }}"
    read_only: true
    privileged: false
  delegate_to: "{{ preflight_load_host or inventory_hostname }}"
  when: preflight_load_host | length > 0 and (patchcost_workloads | patchcost_workload_needs).serves
  ignore_unreachable: true
  register: preflight_dial

- name: Report
  ansible.builtin.set_stats:
    per_host: true
    aggregate: false
    data:
      facts: "{{ patchcost_facts | combine(preflight_lookup.sections | default({}), preflight_dial.sections | default({})) }}"
      probe_error: "{{ facts_probe.msg | default('') }}"
      site: "{{ patchcost_site }}"
      load_host: "{{ preflight_load_host }}"
      task_files: "{{ patchcost_task_files }}"
      safety_seconds: "{{ patchcost_safety_seconds | int }}"

- name: Show
  ansible.builtin.debug:
    msg: "{{ patchcost_facts | patchcost_summary }}"

---
- name: Look up the kernel packages
  patchcost.core.script:
    src: "{{ patchcost_package_scripts + ['kernel/describe-package.sh'] }}"
    with: {NAMES: "{{ preflight_packages }}"}
    read_only: true
    privileged: false
  register: preflight_lookup

- name: Have the package manager put the kernels in order
  patchcost.core.script:
    src: "{{ patchcost_package_scripts + ['release-order.sh'] }}"
    with: {RELEASES: "{{ patchcost_facts | combine(preflight_lookup.sections) | patchcost.core.releases_to_order }}"}
    read_only: true
    privileged: false
  when: preflight_lookup.sections | default({}) | intersect(['package latest', 'package every-version']) | length > 0
  register: preflight_order

---
- name: Tame the installation
  patchcost_script:
    src: [setting.sh]
    with: {FILE: "{{ item.key }}", TEXT: "{{ item.value }}"}
  loop: "{{ packages_settings | dict2items }}"

- name: Install {{ packages_names | map('basename') | join(', ') }}
  patchcost_script:
    src: ["{{ patchcost_family }}.sh", services.sh, install.sh]
    with:
      NAMES: "{{ packages_names }}"
      RELEASE: "{{ packages_kernel_release }}"
      KERNEL_NAMES: "{{ packages_kernel_names }}"
  when: packages_names | length > 0

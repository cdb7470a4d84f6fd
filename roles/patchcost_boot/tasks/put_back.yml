---
- name: Put the settings back
  patchcost.core.script:
    src: [facts/settings-lib.sh, write-lib.sh, put-back.sh]
    with:
      BOOT_ID: "{{ boot_id }}"
      WRITES: "{{ boot_writes }}"
      SET_FILES: "{{ boot_writes | map('split') | map('first') | list }}"
  register: boot_put_back

- name: Report the settings
  ansible.builtin.set_stats:
    per_host: true
    aggregate: false
    data:
      settings: "{{ boot_put_back.sections.settings }}"

---
- name: Check the settings
  ansible.builtin.assert:
    that:
      - patchcost_state_dir is match('^(/[\w.@+-]+){2,}$')
      - patchcost_bind_address is match('^[\w.:-]*$')
      - patchcost_dial_address is match('^[\w.:-]*$')
      - patchcost_load_address is match('^[0-9a-fA-F.:]*$')
      - patchcost_drives | int >= 1
      - patchcost_port | int > 1023 and patchcost_port | int < 65536
      - patchcost_safety_seconds | int >= 30
    fail_msg: >-
      patchcost_state_dir must be an absolute path below the top level without spaces, addresses plain names
      or numbers (patchcost_load_address only numbers), patchcost_drives at least 1, patchcost_port from 1024 to 65535, and patchcost_safety_seconds at least 30
    quiet: true
  # The runner's preflight has checked them, and this would be paid for in every trial.
  when: inventory_hostname not in patchcost_known
  tags: [by_hand]

---
- name: Make a folder for the tools
  patchcost_script:
    src: [patchcost/inbox.sh]
    with: {LOGIN: "{{ patchcost_facts.login_uid | trim }}"}

- name: Copy the controller's tools
  patchcost_transfer:
    push: "{{ packages_borrowed }}"
    into: "{{ patchcost_state_dir }}/work/inbox"
  register: packages_pushed

- name: Unpack the tools
  patchcost_script:
    src: [unpack.sh]
    with: {ARCHIVES: "{{ packages_pushed.files }}"}

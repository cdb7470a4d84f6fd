---
- name: Make a folder for the packages
  patchcost_script:
    src: [patchcost/inbox.sh]
    with: {LOGIN: "{{ patchcost_facts.login_uid | trim }}"}

- name: Copy the packages
  patchcost_transfer:
    push: "{{ kernel_files }}"
    into: "{{ patchcost_state_dir }}/work/inbox"
  register: kernel_pushed

- name: Read the packages
  patchcost_script:
    src: ["packages/{{ patchcost_family }}.sh", describe-files.sh]
    with: {FILES: "{{ kernel_pushed.files }}"}
    read_only: true
  register: kernel_listed

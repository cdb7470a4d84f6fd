---
- name: One trial, as an admin would write it
  hosts: targets
  vars:
    lengths: [1, "{{ lookup('ansible.builtin.env', 'LENGTH') }}"]
    dial: "{{ lookup('ansible.builtin.env', 'PORT') }}"
  tasks:
    - name: Set the boot parameter
      ansible.builtin.lineinfile:
        path: /etc/default/grub
        regexp: ^GRUB_CMDLINE_LINUX_DEFAULT=
        line: GRUB_CMDLINE_LINUX_DEFAULT="quiet pti=on"

    - name: Update GRUB
      ansible.builtin.command: update-grub
      changed_when: true

    - name: Reboot
      ansible.builtin.reboot:
        reboot_command: reboot
        search_paths: [/sbin]

    - name: Run dd, and start nginx
      ansible.builtin.shell: sh /srv/bench/tool dd 1 && sh /srv/bench/tool dd {{ lengths[1] }} && sh /srv/bench/tool nginx
      changed_when: true

    - name: Run wrk
      ansible.builtin.command: wrk -t1 -c16 -d{{ item }} http://127.0.0.1:{{ dial }}/
      loop: "{{ lengths }}"
      delegate_to: controller
      changed_when: true

    - name: Start Redis
      ansible.builtin.command: sh /srv/bench/tool redis
      changed_when: true

    - name: Run redis-benchmark
      ansible.builtin.command: timeout {{ item }} redis-benchmark -p {{ dial }} -t get -c 16 -n 100000000 -q
      loop: [1, "{{ lookup('ansible.builtin.env', 'REDIS_LENGTH') }}"]
      delegate_to: controller
      register: benchmark
      failed_when: benchmark.rc != 124
      changed_when: true

    - name: Stop Redis, and run fio
      ansible.builtin.shell: >-
        redis-cli -p {{ lookup('ansible.builtin.env', 'GUEST_PORT') }} shutdown &&
        sh /srv/bench/tool fio 1 && sh /srv/bench/tool fio {{ lengths[1] }}
      changed_when: true

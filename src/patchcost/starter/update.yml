---
# What the pending kernel update will cost: the targets as they run today, against the newest kernel that their
# repositories offer. If the update brings microcode too, add it to `pending` on bare metal:
#   microcode: intel-microcode        # or amd64-microcode; on Red Hat, microcode_ctl or linux-firmware
name: Pending update
baseline: today
variants:
  today: {}
  pending: {kernel: latest}
workloads:
  - syscall
  - http
  - redis
  - fio
blocks: auto
runs: 2
margin: 2%

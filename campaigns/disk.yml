---
# Disks with and without PCID: 4K random I/O at queue depths 1 and 32, and sequential I/O, each idle and
# under full CPU load, beside CPU-only and everyday work that should hardly move.
# Give fio a `directory` on the disk that you care about.
name: Disks
baseline: nopti
variants:
  nopti: {boot_args: [nopti]}
  pti: {boot_args: [pti=on]}
  pti-nopcid: {boot_args: [pti=on, nopcid]}
workloads:
  - {use: fio, params: {preset: matrix, size_mib: 4096}}
  - controls
blocks: 6
runs: 1

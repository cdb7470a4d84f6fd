---
# PostgreSQL flat out. For CPU cost at production load, add it again with a `name` and a `rate`.
# Give it a `directory` on the disk that your databases use.
name: PostgreSQL
baseline: nopti
variants:
  nopti: {boot_args: [nopti]}
  pti: {boot_args: [pti=on]}
  pti-nopcid: {boot_args: [pti=on, nopcid]}
workloads:
  - postgres
blocks: 6
runs: 2

---
# Redis flat out, one request at a time and pipelined. Pipelining spreads a system call over many requests,
# so plan capacity on the one that your clients use.
name: Redis
baseline: nopti
variants:
  nopti: {boot_args: [nopti]}
  pti: {boot_args: [pti=on]}
  pti-nopcid: {boot_args: [pti=on, nopcid]}
workloads:
  - redis
  - {use: redis, name: redis-pipelined, params: {pipeline: 16}}
blocks: 6
runs: 3

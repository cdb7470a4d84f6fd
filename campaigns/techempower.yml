---
# A Java HTTP server with and without page-table isolation and PCID: docs/workloads/techempower.md.
name: TechEmpower-style HTTP
baseline: nopti
variants:
  nopti: {boot_args: [nopti]}
  pti: {boot_args: [pti=on]}
  pti-nopcid: {boot_args: [pti=on, nopcid]}
workloads:
  # 8 threads, 1,024 connections, 5 minutes an endpoint. Plan capacity on these figures.
  - {use: techempower, params: {preset: sustained}}
  # TechEmpower's primer, levels and pipelining.
  - {use: techempower, name: levels, params: {preset: techempower}}
profile: true
blocks: 6
runs: 1
margin: 2%

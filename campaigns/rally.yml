---
# Indexing and search with and without page-table isolation and PCID: docs/workloads/rally.md.
name: Rally
baseline: nopti
variants:
  nopti: {boot_args: [nopti]}
  pti: {boot_args: [pti=on]}
  pti-nopcid: {boot_args: [pti=on, nopcid]}
# Keep the engine that you run. `directory` puts its index on the disk that you want measured.
workloads:
  - {use: rally, name: elasticsearch, params: {engine: elasticsearch, heap: 4g}}
  - {use: rally, name: opensearch, params: {engine: opensearch, heap: 4g}}
blocks: 6
runs: 1
margin: 2%

---
microcode_spec: {}

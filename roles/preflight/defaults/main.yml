---
preflight_load_host: ""

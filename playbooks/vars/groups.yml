---
# The one place that knows the inventory's group names.
load_hosts: "{{ groups.loadgens | default([]) }}"
is_target: "{{ inventory_hostname in groups.targets | default([]) }}"
next_load_host: "{{ load_hosts[groups.targets.index(inventory_hostname) % load_hosts | length] if load_hosts and is_target else '' }}"
load_host: "{{ patchcost_loadgen or next_load_host if is_target else '' }}"
